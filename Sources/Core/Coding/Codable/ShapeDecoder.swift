/// Reads a `Decodable` value from CBOR along a shape. The value sees what it would see in the JSON of that CBOR.
final class ShapeDecoder: Decoder {
  private let item: StoredValue
  private let parent: ShapeDecoder?
  private let key: (any CodingKey)?

  var shape: Shape { item.shape }
  var codingPath: [any CodingKey] { (parent?.codingPath ?? []) + (key.map { [$0] } ?? []) }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  fileprivate init(_ item: StoredValue, in parent: ShapeDecoder?, at key: (any CodingKey)?) {
    self.item = item
    self.parent = parent
    self.key = key
  }

  static func decode<Value: Decodable>(_ cbor: Bytes, as shape: Shape) throws -> Value {
    try Value(from: ShapeDecoder(StoredValue(reader: ByteReader(cbor), shape: shape), in: nil, at: nil))
  }

  func container<Key>(keyedBy: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard var reader = item.reader, reader.nextMajor == .map else { throw mismatch([String: Any].self) }
    switch shape {
    case .record(let schema):
      return KeyedDecodingContainer(
        Properties(decoder: self, entries: .record(schema, try Fields(&reader, of: schema))))
    case .map(_, let values):
      var entries: [String: StoredValue] = [:]
      for _ in 0..<(try reader.readCount(.map)) {
        let name = try String(cbor: &reader)
        entries[name] = StoredValue(reader: ByteReader(try reader.skipItem()), shape: values)
      }
      return KeyedDecodingContainer(Properties(decoder: self, entries: .map(entries)))
    default: throw mismatch([String: Any].self)
    }
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard var reader = item.reader, reader.nextMajor == .array, case .list(let element, _) = shape else {
      throw mismatch([Any].self)
    }
    let count = try reader.readCount(.array)
    return Elements(decoder: self, shape: element, reader: reader, count: count)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  /// Reads a property or an element.
  fileprivate func decode<Value: Decodable>(_ item: StoredValue, at key: some CodingKey) throws -> Value {
    switch try item.scalar(Value.self) {
    case .value(let value): value
    case .composite: try Value(from: ShapeDecoder(item, in: self, at: key))
    case .unsuitable: throw ShapeDecoder(item, in: self, at: key).mismatch(Value.self)
    }
  }

  private func mismatch(_ type: Any.Type) -> DecodingError {
    let context = DecodingError.Context(codingPath: codingPath, debugDescription: "It is no \(type).")
    return item.isNull ? .valueNotFound(type, context) : .typeMismatch(type, context)
  }
}

extension ShapeDecoder: SingleValueDecodingContainer {
  func decodeNil() -> Bool { item.isNull }

  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    switch try item.scalar(type) {
    case .value(let value): value
    case .composite: try Value(from: self)
    case .unsuitable: throw mismatch(type)
    }
  }
}

private struct Properties<Key: CodingKey>: KeyedDecodingContainerProtocol {
  enum Entries {
    case record(Schema, Fields)
    case map([String: StoredValue])
  }

  let decoder: ShapeDecoder
  let entries: Entries

  var codingPath: [any CodingKey] { decoder.codingPath }

  var allKeys: [Key] {
    switch entries {
    case .record(let schema, _): schema.fields.compactMap { Key(stringValue: $0.name) }.filter(contains)
    case .map(let items): items.keys.compactMap(Key.init(stringValue:))
    }
  }

  func contains(_ key: Key) -> Bool { find(key.stringValue) != nil }
  func decodeNil(forKey key: Key) throws -> Bool { try item(key).isNull }

  func decode<Value: Decodable>(_: Value.Type, forKey key: Key) throws -> Value {
    try decoder.decode(item(key), at: key)
  }

  func nestedContainer<Nested>(keyedBy: Nested.Type, forKey key: Key) throws -> KeyedDecodingContainer<Nested>
  {
    try superDecoder(forKey: key).container(keyedBy: Nested.self)
  }

  func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
    try superDecoder(forKey: key).unkeyedContainer()
  }

  func superDecoder() throws -> any Decoder {
    ShapeDecoder(try item(PlaceKey.superclass), in: decoder, at: PlaceKey.superclass)
  }

  func superDecoder(forKey key: Key) throws -> any Decoder {
    ShapeDecoder(try item(key), in: decoder, at: key)
  }

  private func item(_ key: some CodingKey) throws -> StoredValue {
    guard let item = find(key.stringValue) else {
      throw DecodingError.keyNotFound(key, .init(codingPath: codingPath, debugDescription: "It is missing."))
    }
    return item
  }

  private func find(_ name: String) -> StoredValue? {
    switch entries {
    case .map(let items): return items[name]
    case .record(let schema, let fields):
      guard let index = name.withBytes(schema.index(of:)) else { return nil }
      let reader = fields.reader(schema.layout[index].number)
      guard reader != nil || schema.layout[index].traits.isSuperset(of: [.required, .nullable]) else {
        return nil
      }
      return StoredValue(reader: reader, shape: schema.fields[index].shape)
    }
  }
}

private struct Elements: UnkeyedDecodingContainer {
  let decoder: ShapeDecoder
  let shape: Shape
  /// It stands at the next element, and stays there if that does not decode.
  var reader: ByteReader
  let count: Int?
  var currentIndex = 0

  var codingPath: [any CodingKey] { decoder.codingPath }
  var isAtEnd: Bool { currentIndex == count }

  mutating func decodeNil() throws -> Bool {
    guard isAtEnd || reader.next == CBOR.null else { return false }
    return try next { _, _, _ in true }
  }

  mutating func decode<Value: Decodable>(_: Value.Type) throws -> Value {
    try next { try $0.decode($1, at: $2) }
  }

  mutating func nestedContainer<Nested>(keyedBy: Nested.Type) throws -> KeyedDecodingContainer<Nested> {
    try superDecoder().container(keyedBy: Nested.self)
  }

  mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
    try superDecoder().unkeyedContainer()
  }

  mutating func superDecoder() throws -> any Decoder { try next { ShapeDecoder($1, in: $0, at: $2) } }

  private mutating func next<Value>(_ read: (ShapeDecoder, StoredValue, PlaceKey) throws -> Value)
    throws
    -> Value
  {
    let key = PlaceKey.index(currentIndex)
    guard !isAtEnd else {
      throw DecodingError.valueNotFound(
        Value.self, .init(codingPath: codingPath + [key], debugDescription: "The list has ended."))
    }
    let value = try read(decoder, StoredValue(reader: reader, shape: shape), key)
    try reader.skipItem()
    currentIndex += 1
    return value
  }
}
