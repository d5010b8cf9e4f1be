/// Borrowed bytes, valid only inside the closure or transaction that lends them.
@usableFromInline package typealias Bytes = UnsafeRawBufferPointer

/// Most keys and texts are a few machine words long. For those, working word by word is faster than calling
/// the C library.
extension UnsafeRawBufferPointer {
  /// Copies the bytes. The destination must not overlap them.
  @inlinable @inline(__always)
  package func copy(to destination: UnsafeMutableRawPointer) {
    guard let start = baseAddress else { return }
    switch count {
    case 8...16:
      destination.storeBytes(of: word(at: 0), as: UInt64.self)
      destination.storeBytes(of: word(at: count &- 8), toByteOffset: count &- 8, as: UInt64.self)
    case 4..<8:
      destination.storeBytes(of: loadUnaligned(as: UInt32.self), as: UInt32.self)
      destination.storeBytes(
        of: loadUnaligned(fromByteOffset: count &- 4, as: UInt32.self), toByteOffset: count &- 4,
        as: UInt32.self)
    case 0: break
    default: destination.copyMemory(from: start, byteCount: count)
    }
  }

  /// Packs fewer than eight bytes into one word. The word contains each byte at least once, and no other
  /// bytes.
  @inlinable @inline(__always)
  package var shortWord: UInt64 {
    guard count < 4 else {
      return UInt64(loadUnaligned(as: UInt32.self)) &<< 32
        | UInt64(loadUnaligned(fromByteOffset: count &- 4, as: UInt32.self))
    }
    guard count > 0 else { return 0 }
    return .eachByte(self[0]) &<< 16 | UInt64(self[count &>> 1]) &<< 8 | UInt64(self[count &- 1])
  }

  /// Visits all the bytes as words. The last word may overlap the previous word.
  @inlinable @inline(__always)
  package func forEachWord(_ visit: (UInt64) -> Void) {
    guard count >= 8 else { return count > 0 ? visit(shortWord) : () }
    var offset = 0
    while offset < count &- 8 {
      visit(word(at: offset))
      offset &+= 8
    }
    visit(word(at: count &- 8))
  }

  /// Whether any byte is less than `bound`, which is 128 at most.
  @inlinable @inline(__always)
  package func holdsByte(below bound: UInt8) -> Bool {
    var found: UInt64 = 0
    forEachWord { found |= $0.bytes(below: bound) }
    return found != 0
  }

  @inlinable @inline(__always)
  package var isASCII: Bool {
    var bits: UInt64 = 0
    forEachWord { bits |= $0 }
    return bits & .eachByte(0x80) == 0
  }

  @inlinable
  package func isSame(as other: Self) -> Bool {
    guard count == other.count else { return false }
    guard count >= 8 else { return shortWord == other.shortWord }
    var offset = count &- 8
    while offset > 0, word(at: offset) == other.word(at: offset) { offset &-= 8 }
    return offset <= 0 && word(at: 0) == other.word(at: 0)
  }

  /// Whether the bytes spell this text.
  @inlinable @inline(__always)
  package static func ~= (text: StaticString, bytes: Self) -> Bool {
    bytes.count == text.utf8CodeUnitCount && bytes.indices.allSatisfy { bytes[$0] == text.utf8Start[$0] }
  }

  @inlinable @inline(__always)
  package func word(at offset: Int) -> UInt64 { loadUnaligned(fromByteOffset: offset, as: UInt64.self) }
}

extension UInt64 {
  @inlinable @inline(__always)
  package static func eachByte(_ byte: UInt8) -> UInt64 { 0x0101_0101_0101_0101 &* UInt64(byte) }

  /// Zero unless one of the word's bytes is less than `bound`, which is 128 at most.
  @inlinable @inline(__always)
  package func bytes(below bound: UInt8) -> UInt64 { (self &- .eachByte(bound)) & ~self & .eachByte(0x80) }

  /// Zero unless one of the word's bytes is `byte`.
  @inlinable @inline(__always)
  package func bytes(equalTo byte: UInt8) -> UInt64 { (self ^ .eachByte(byte)).bytes(below: 1) }
}
