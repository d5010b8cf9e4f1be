import Tallybook

/// Decodes the framing of Garmin's FIT: files one after another, each of definitions and the messages they lay out.
struct FITDecoder {
  struct Message {
    /// The global message number, such as 18 for a session.
    let number: Int
    /// Its single integers by field number, without those that are marked as invalid.
    var fields: [UInt8: Int] = [:]
  }

  private struct Definition {
    let number: Int
    let isBigEndian: Bool
    let fields: [(number: UInt8, size: Int, baseType: UInt8)]
    let developerSize: Int
  }

  static let timestampField: UInt8 = 253

  /// Whether the current file ends early. It then has no checksum, and gives the messages that are whole.
  private(set) var isCutShort = false
  private var rest: ArraySlice<UInt8>
  private var records: ArraySlice<UInt8> = []
  private var definitions: [UInt8: Definition] = [:]
  private var timestamp = 0

  init(_ bytes: [UInt8]) throws {
    guard bytes.contains(where: { $0 > 32 }) else { throw Refusal.emptyFile }
    guard Self.startsFile(bytes[...]) else {
      throw Refusal.invalid("wrong_format", "This is not FIT: its header lacks the mark '.FIT'.")
    }
    rest = bytes[...]
  }

  static func startsFile(_ bytes: ArraySlice<UInt8>) -> Bool {
    bytes.first ?? 0 >= 12 && bytes.dropFirst(8).starts(with: ".FIT".utf8)
  }

  /// FIT's CRC-16. Over bytes that end with their own checksum it is 0.
  static func checksum(of bytes: some Sequence<UInt8>) -> UInt16 {
    bytes.reduce(0) { $0 >> 8 ^ remainders[Int(UInt8(truncatingIfNeeded: $0) ^ $1)] }
  }

  /// Moves on to the next file and verifies its checksum. Returns false at the end.
  mutating func nextFile() throws -> Bool {
    guard !rest.allSatisfy({ $0 == 0 || $0 == 0xff }) else { return false }
    guard Self.startsFile(rest) else { throw Self.damage("what follows its end is no FIT") }
    let headerSize = Int(rest[rest.startIndex])
    let size = headerSize + Self.integer(rest.dropFirst(4).prefix(4), isBigEndian: false) + 2
    // A device writes the size last, so a crash may leave it at 0.
    let isUnfinished = size == headerSize + 2 && rest.count > size && !Self.startsFile(rest.dropFirst(size))
    definitions = [:]
    if size > rest.count || isUnfinished {
      let padding = rest.reversed().prefix { $0 == 0 || $0 == 0xff }.count
      (records, rest, isCutShort) = (rest.dropLast(padding).dropFirst(headerSize), [], true)
      return true
    }
    guard Self.checksum(of: rest.prefix(size)) == 0 else { throw Self.damage("its checksum fails") }
    records = rest.prefix(size - 2).dropFirst(headerSize)
    rest = rest.dropFirst(size)
    return true
  }

  /// The next message of the current file.
  mutating func nextMessage() throws -> Message? {
    isCutShort ? try? readMessage() : try readMessage()
  }

  private mutating func readMessage() throws -> Message? {
    while let header = records.popFirst() {
      if header & 0x80 != 0 {
        // A compressed header holds the last five bits of the time.
        timestamp += (Int(header) - timestamp) & 0x1f
        var message = try message(ofType: header >> 5 & 3)
        message.fields[Self.timestampField] = timestamp
        return message
      }
      guard header & 0x40 != 0 else { return try message(ofType: header & 0xf) }
      definitions[header & 0xf] = try definition(hasDeveloperFields: header & 0x20 != 0)
    }
    return nil
  }

  private mutating func definition(hasDeveloperFields: Bool) throws -> Definition {
    let isBigEndian = try take(2).last == 1
    let number = Self.integer(try take(2), isBigEndian: isBigEndian)
    let fields = try fieldDefinitions()
    let developerSize = hasDeveloperFields ? try fieldDefinitions().map(\.size).reduce(0, +) : 0
    return Definition(
      number: number, isBigEndian: isBigEndian, fields: fields.filter { $0.size > 0 },
      developerSize: developerSize)
  }

  private mutating func fieldDefinitions() throws -> [(number: UInt8, size: Int, baseType: UInt8)] {
    let count = Self.integer(try take(1), isBigEndian: false)
    let bytes = try take(3 * count)
    return stride(from: bytes.startIndex, to: bytes.endIndex, by: 3).map {
      (bytes[$0], Int(bytes[$0 + 1]), bytes[$0 + 2] & 0x1f)
    }
  }

  private mutating func message(ofType type: UInt8) throws -> Message {
    guard let definition = definitions[type] else { throw Self.damage("a message has no definition") }
    var message = Message(number: definition.number)
    for field in definition.fields {
      let bytes = try take(field.size)
      guard let (size, isSigned, invalid) = Self.integerTypes[field.baseType], size == field.size else {
        continue
      }
      let value = Self.integer(bytes, isBigEndian: definition.isBigEndian)
      guard value != invalid else { continue }
      message.fields[field.number] = isSigned && value > invalid ? value - 1 << (8 * size) : value
    }
    _ = try take(definition.developerSize)
    timestamp = message.fields[Self.timestampField] ?? timestamp
    return message
  }

  private mutating func take(_ count: Int) throws -> ArraySlice<UInt8> {
    guard count <= records.count else { throw Self.damage("a message runs past its end") }
    defer { records = records.dropFirst(count) }
    return records.prefix(count)
  }

  private static func integer(_ bytes: ArraySlice<UInt8>, isBigEndian: Bool) -> Int {
    let append = { (value: Int, byte: UInt8) in value << 8 | Int(byte) }
    return isBigEndian ? bytes.reduce(0, append) : bytes.reversed().reduce(0, append)
  }

  private static func damage(_ cause: String) -> Refusal {
    .invalid("malformed_fit", "The FIT file is damaged: \(cause). Export or copy it again.")
  }

  /// The integer types by base type number, each with the value that marks an invalid field.
  private static let integerTypes: [UInt8: (size: Int, isSigned: Bool, invalid: Int)] = [
    0: (1, false, 0xff), 1: (1, true, 0x7f), 2: (1, false, 0xff), 3: (2, true, 0x7fff), 4: (2, false, 0xffff),
    5: (4, true, 0x7fff_ffff), 6: (4, false, 0xffff_ffff), 10: (1, false, 0), 11: (2, false, 0),
    12: (4, false, 0),
  ]

  private static let remainders: [UInt16] = (0...255).map { byte in
    (0..<8).reduce(byte) { crc, _ in crc & 1 == 0 ? crc >> 1 : crc >> 1 ^ 0xa001 }
  }
}
