/// The subset of CBOR (RFC 8949) that stores use: integers of 64 bits, doubles, byte and text strings,
/// arrays, maps, booleans and null, all of definite length. Tags and indefinite lengths are refused.
@usableFromInline
package enum CBOR {
  @usableFromInline
  package enum Major: UInt8 { case unsigned, negative, bytes, text, array, map, tag, simple }

  static let `false`: UInt8 = 0xf4
  static let `true`: UInt8 = 0xf5
  static let null: UInt8 = 0xf6
  static let double: UInt8 = 0xfb
  static let maximumDepth = 64
}

extension ByteWriter {
  /// Writes the head of an item in its shortest form.
  @inlinable @inline(__always)
  package mutating func writeHead(_ major: CBOR.Major, _ argument: Int) {
    let type = unsafeBitCast(major, to: UInt8.self) &<< 5
    argument < 24 ? append(type | UInt8(truncatingIfNeeded: argument)) : writeLongHead(type, argument)
  }

  @usableFromInline
  mutating func writeLongHead(_ type: UInt8, _ argument: Int) {
    let size: UInt8 = argument < 0x100 ? 0 : argument < 0x10000 ? 1 : argument < 0x1_0000_0000 ? 2 : 3
    append(type | (24 &+ size), thenBigEndian: UInt64(truncatingIfNeeded: argument), width: 1 &<< Int(size))
  }

  @inlinable package mutating func writeByteString(_ bytes: Bytes) {
    writeHead(.bytes, bytes.count)
    append(bytes)
  }

  @usableFromInline package mutating func writeNull() { append(CBOR.null) }
}

extension ByteReader {
  /// The type of the next item.
  @inline(__always)
  package var nextMajor: CBOR.Major? { next.map { unsafeBitCast($0 &>> 5, to: CBOR.Major.self) } }

  /// Reads the head of an item that must be of type `major`, and returns the head's argument.
  @inline(__always)
  package mutating func readHead(_ major: CBOR.Major) throws -> Int {
    let initial = try byte()
    let short = initial ^ major.rawValue &<< 5
    return short < 24 ? Int(short) : try readLongHead(major, after: initial)
  }

  private mutating func readLongHead(_ major: CBOR.Major, after initial: UInt8) throws -> Int {
    guard initial &>> 5 == major.rawValue else { throw Malformed("an item is not of type \(major)") }
    let info = Int(initial & 31)
    guard info < 28, let argument = Int(exactly: try bigEndian(width: 1 &<< (info - 24))) else {
      throw Malformed("a number or length is out of range")
    }
    return argument
  }

  /// Reads the length of an array or map, which cannot exceed the bytes that are left.
  @usableFromInline package mutating func readCount(_ major: CBOR.Major) throws -> Int {
    let count = try readHead(major)
    guard count <= remaining else { throw Malformed.endsTooEarly() }
    return count
  }

  package mutating func readByteString() throws -> Bytes { try take(readHead(.bytes)) }

  /// Consumes a null, if that is next.
  @usableFromInline package mutating func readNull() -> Bool { next == CBOR.null && (try? byte()) != nil }

  /// Skips one item, and returns its encoding.
  @discardableResult
  package mutating func skipItem() throws -> Bytes {
    let start = offset
    var pending = 1
    while pending > 0 {
      pending -= 1
      switch nextMajor {
      case .unsigned: _ = try readHead(.unsigned)
      case .negative: _ = try readHead(.negative)
      case .bytes: _ = try readByteString()
      case .text: _ = try take(readHead(.text))
      case .array: pending += try readCount(.array)
      case .map: pending += try 2 * readCount(.map)
      case .tag: throw Malformed("tags are not used")
      case .simple, nil:
        switch try byte() {
        case CBOR.false, CBOR.true, CBOR.null: break
        case CBOR.double: _ = try take(8)
        default: throw Malformed("an item is of an unknown type")
        }
      }
    }
    return consumed(since: start)
  }
}
