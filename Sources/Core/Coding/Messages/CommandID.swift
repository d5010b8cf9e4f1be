/// A command's id as it is stored. Most ids are UUIDs, which take half the space when stored as bytes.
package enum CommandID: Equatable, Sendable {
  case text(String)
  case uuid(UInt64, UInt64, isUppercase: Bool)

  private static let lower: UInt8 = 0x10
  private static let upper: UInt8 = 0x20
  /// Each byte's hexadecimal value, with a flag for a letter's case. A byte that is not a digit has both flags.
  private static let meanings: [UInt8] = (0...UInt8.max).map { byte in
    switch byte {
    case 48...57: byte - 48
    case 97...102: byte - 87 | lower
    case 65...70: byte - 55 | upper
    default: lower | upper
    }
  }

  package init(_ text: String) { self = text.withBytes(Self.uuid) ?? .text(text) }

  /// Nil unless the text is a valid id.
  package init?(checking text: Bytes) {
    guard let id = Self.uuid(text) ?? (text.isID ? .text(String(decoding: text, as: UTF8.self)) : nil) else {
      return nil
    }
    self = id
  }

  /// Nil unless the text is a UUID that can be reproduced exactly, which rules out mixed case.
  private static func uuid(_ text: Bytes) -> CommandID? {
    let dash = UInt8(ascii: "-")
    guard text.count == 36, text[8] == dash, text[13] == dash, text[18] == dash, text[23] == dash else {
      return nil
    }
    var seen: UInt8 = 0
    let meanings = meanings
    func digits(_ places: Range<Int>, after earlier: UInt64 = 0) -> UInt64 {
      places.reduce(earlier) { number, place in
        let meaning = meanings[Int(text[place])]
        seen |= meaning
        return number &<< 4 | UInt64(meaning & 15)
      }
    }
    let high = digits(14..<18, after: digits(9..<13, after: digits(0..<8)))
    let low = digits(24..<36, after: digits(19..<23))
    return seen & (lower | upper) == lower | upper ? nil : .uuid(high, low, isUppercase: seen & upper != 0)
  }

  package init(packed bytes: Bytes) throws {
    guard bytes.count == 17, bytes[16] < 2 else { throw Malformed("a command's id is no UUID") }
    self = .uuid(bytes.word(at: 0).bigEndian, bytes.word(at: 8).bigEndian, isUppercase: bytes[16] == 1)
  }

  package static func pack(_ high: UInt64, _ low: UInt64, _ isUppercase: Bool, into writer: inout ByteWriter)
  {
    writer.append(bigEndian: high)
    writer.append(bigEndian: low)
    writer.append(isUppercase ? 1 : 0)
  }
}

extension CommandID: CustomStringConvertible {
  package var description: String {
    switch self {
    case .text(let text): return text
    case .uuid(let high, let low, let isUppercase):
      let bytes = ByteWriter.collect { Self.pack(high, low, isUppercase, into: &$0) }
      let groups = [0..<4, 4..<6, 6..<8, 8..<10, 10..<16].map { String(hex: bytes[$0]) }
      return isUppercase ? groups.joined(separator: "-").uppercased() : groups.joined(separator: "-")
    }
  }
}

extension CommandID: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    self =
      try reader.nextMajor == .bytes ? Self(packed: reader.readByteString()) : .text(String(cbor: &reader))
  }

  package func write(cbor writer: inout ByteWriter) {
    switch self {
    case .text(let text): text.write(cbor: &writer)
    case .uuid(let high, let low, let isUppercase):
      writer.writeHead(.bytes, 17)
      Self.pack(high, low, isUppercase, into: &writer)
    }
  }
}
