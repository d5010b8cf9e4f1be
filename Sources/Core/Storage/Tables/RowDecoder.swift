import TallybookCoding

/// Reads what `RowEncoder` wrote.
final class RowDecoder: Decoder {
  @exclusivity(unchecked) var reader: ByteReader

  init(_ reader: ByteReader) { self.reader = reader }

  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Key>(keyedBy: Key.Type) -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(Properties(row: self))
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard try reader.byte() == RowEncoder.listStart else { throw Malformed("an item is not a list") }
    return try Elements(row: self)
  }

  fileprivate func take<Value: CBORCoded>() throws -> Value { try Value(cbor: &reader) }

  fileprivate func take<Value: Decodable>(any type: Value.Type) throws -> Value {
    if type == Timestamp.self { return unsafeBitCast(try take() as Timestamp, to: type) }
    if type == LocalDate.self { return unsafeBitCast(try take() as LocalDate, to: type) }
    if type == Amount.self { return unsafeBitCast(try take() as Amount, to: type) }
    do { return try Value(from: self) } catch is DecodingError { throw Malformed("an item is no \(type)") }
  }
}

extension RowDecoder: SingleValueDecodingContainer {
  func decodeNil() -> Bool { reader.readNull() }
  func decode(_: Bool.Type) throws -> Bool { try take() }
  func decode(_: String.Type) throws -> String { try take() }
  func decode(_: Double.Type) throws -> Double { try take() }
  func decode(_: Float.Type) throws -> Float { Float(try take() as Double) }
  func decode(_: Int.Type) throws -> Int { try take() }
  func decode(_: Int8.Type) throws -> Int8 { Int8(truncatingIfNeeded: try take() as Int) }
  func decode(_: Int16.Type) throws -> Int16 { Int16(truncatingIfNeeded: try take() as Int) }
  func decode(_: Int32.Type) throws -> Int32 { Int32(truncatingIfNeeded: try take() as Int) }
  func decode(_: Int64.Type) throws -> Int64 { Int64(truncatingIfNeeded: try take() as Int) }
  func decode(_: UInt.Type) throws -> UInt { UInt(truncatingIfNeeded: try take() as Int) }
  func decode(_: UInt8.Type) throws -> UInt8 { UInt8(truncatingIfNeeded: try take() as Int) }
  func decode(_: UInt16.Type) throws -> UInt16 { UInt16(truncatingIfNeeded: try take() as Int) }
  func decode(_: UInt32.Type) throws -> UInt32 { UInt32(truncatingIfNeeded: try take() as Int) }
  func decode(_: UInt64.Type) throws -> UInt64 { UInt64(truncatingIfNeeded: try take() as Int) }
  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try take(any: type) }
}

private struct Properties<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let row: RowDecoder

  var codingPath: [any CodingKey] { [] }
  var allKeys: [Key] { [] }

  func contains(_: Key) -> Bool { true }

  /// Consumes the null, or the mark that stands before a value that is present.
  func decodeNil(forKey: Key) throws -> Bool { try Bool?(cbor: &row.reader) == nil }

  func decode(_: Bool.Type, forKey: Key) throws -> Bool { try row.take() }
  func decode(_: Int.Type, forKey: Key) throws -> Int { try row.take() }
  func decode(_: String.Type, forKey: Key) throws -> String { try row.take() }
  func decode<Value: Decodable>(_ type: Value.Type, forKey: Key) throws -> Value { try row.take(any: type) }

  func decodeIfPresent(_: Bool.Type, forKey: Key) throws -> Bool? { try Bool?(cbor: &row.reader) }
  func decodeIfPresent(_: String.Type, forKey: Key) throws -> String? { try String?(cbor: &row.reader) }
  func decodeIfPresent(_: Int.Type, forKey: Key) throws -> Int? { try Int?(cbor: &row.reader) }
  func decodeIfPresent(_: Double.Type, forKey: Key) throws -> Double? { try Double?(cbor: &row.reader) }

  func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey: Key) -> KeyedDecodingContainer<Nested> {
    row.container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey: Key) throws -> any UnkeyedDecodingContainer {
    try row.unkeyedContainer()
  }
  func superDecoder() -> any Decoder { row }
  func superDecoder(forKey: Key) -> any Decoder { row }
}

private struct Elements: UnkeyedDecodingContainer {
  let row: RowDecoder
  private(set) var currentIndex = 0
  private(set) var isAtEnd = false

  var codingPath: [any CodingKey] { [] }
  var count: Int? { nil }

  init(row: RowDecoder) throws {
    self.row = row
    try lookForEnd()
  }

  func decodeNil() -> Bool { false }

  mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    let value = try row.take(any: type)
    currentIndex += 1
    try lookForEnd()
    return value
  }

  private mutating func lookForEnd() throws {
    isAtEnd = row.reader.next == RowEncoder.listEnd
    if isAtEnd { _ = try row.reader.byte() }
  }

  func nestedContainer<Nested>(keyedBy type: Nested.Type) -> KeyedDecodingContainer<Nested> {
    row.container(keyedBy: type)
  }

  func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer { try row.unkeyedContainer() }
  func superDecoder() -> any Decoder { row }
}
