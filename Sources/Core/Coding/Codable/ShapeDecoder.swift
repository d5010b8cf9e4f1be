/// Decodes a `Decodable` value from CBOR, guided by a shape. The value sees the same data as it would in the
/// equivalent JSON.
final class ShapeDecoder: Decoder {
  private let item: StoredValue
  private let parent: ShapeDecoder?
  private let key: (any CodingKey)?
  /// The keyed container's state. It is kept here, since each call on a container copies the container.
  @exclusivity(unchecked) private var schema: Schema?
  @exclusivity(unchecked) private var fields: Fields?
  @exclusivity(unchecked) private var lastIndex = 0
  @exclusivity(unchecked) private var entries: [String: StoredValue] = [:]

  var shape: Shape { item.shape }
  var codingPath: [any CodingKey] { (parent?.codingPath ?? []) + (key.map { [$0] } ?? []) }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  fileprivate init(_ item: StoredValue, in parent: ShapeDecoder?, at key: (any CodingKey)?) {
    self.item = item
    self.parent = parent
    self.key = key
  }

  static func decode<Value: Decodable>(_ cbor: Bytes, as shape: Shape, fields: Fields?) throws -> Value {
    let decoder = ShapeDecoder(StoredValue(reader: ByteReader(cbor), shape: shape), in: nil, at: nil)
    decoder.fields = fields
    return try Value(from: decoder)
  }

  func container<Key>(keyedBy: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard var reader = item.reader, reader.nextMajor == .map else { throw mismatch([String: Any].self) }
    switch shape {
    case .record(let schema): (self.schema, fields) = (schema, try fields ?? Fields(&reader, of: schema))
    case .map(_, let values):
      for _ in 0..<(try reader.readCount(.map)) {
        let name = try String(cbor: &reader)
        entries[name] = StoredValue(reader: ByteReader(try reader.skipItem()), shape: values)
      }
    default: throw mismatch([String: Any].self)
    }
    return KeyedDecodingContainer(Properties(decoder: self))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    guard var reader = item.reader, reader.nextMajor == .array, case .list(let element, _) = shape else {
      throw mismatch([Any].self)
    }
    let count = try reader.readCount(.array)
    return Elements(decoder: self, shape: element, reader: reader, count: count)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer { self }

  fileprivate var propertyNames: [String] {
    schema?.fields.map(\.name).filter(hasProperty) ?? Array(entries.keys)
  }

  fileprivate func hasProperty(_ name: String) -> Bool {
    guard let schema else { return entries[name] != nil }
    guard let index = index(of: name, in: schema) else { return false }
    let (number, traits) = schema.layout[index]
    return fields?.reader(number) != nil || traits.isSuperset(of: [.required, .nullable])
  }

  fileprivate func property(_ name: String) -> StoredValue? {
    guard let schema else { return entries[name] }
    guard hasProperty(name), let field = schema[name] else { return nil }
    return StoredValue(reader: fields?.reader(field.number), shape: field.shape)
  }

  /// Null for a missing `Personal` property, since a generic type decodes the property without checking that
  /// it is present.
  fileprivate func erasedProperty(_ name: String) -> StoredValue? {
    schema?[name].flatMap { $0.traits.isPersonal ? StoredValue(reader: nil, shape: $0.shape) : nil }
  }

  /// A stored property's direct coder, and a reader positioned at the property's value.
  fileprivate func direct(_ name: String) -> (coder: DirectCoder, reader: ByteReader)? {
    guard let schema, let index = index(of: name, in: schema),
      let reader = fields?.reader(schema.layout[index].number),
      let coder = schema.fields[index].coder
    else { return nil }
    return (coder, reader)
  }

  @inline(__always)
  private func index(of name: String, in schema: Schema) -> Int? {
    let index = schema.index(of: name, near: lastIndex)
    lastIndex = index ?? 0
    return index
  }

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
  let decoder: ShapeDecoder

  var codingPath: [any CodingKey] { decoder.codingPath }
  var allKeys: [Key] { decoder.propertyNames.compactMap(Key.init(stringValue:)) }

  func contains(_ key: Key) -> Bool { decoder.hasProperty(key.stringValue) }
  func decodeNil(forKey key: Key) throws -> Bool { try item(key).isNull }

  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    if case (let coder, var reader)? = decoder.direct(key.stringValue), let coder = coder.typed(type) {
      // On failure, fall back to `Codable` decoding, which converts the value or names the property in its error.
      do { return try coder.read(&reader) } catch is Malformed {}
    }
    return try decoder.decode(item(key), at: key)
  }

  func decodeIfPresent<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value? {
    let name = key.stringValue
    if case (let coder, var reader)? = decoder.direct(name), let coder = coder.typed(type) {
      do { return try coder.read(&reader) } catch is Malformed {}
    }
    guard decoder.hasProperty(name), case let item = try item(key), !item.isNull else { return nil }
    return try decoder.decode(item, at: key) as Value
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
    guard let item = decoder.property(key.stringValue) ?? decoder.erasedProperty(key.stringValue) else {
      throw DecodingError.keyNotFound(key, .init(codingPath: codingPath, debugDescription: "It is missing."))
    }
    return item
  }
}

private struct Elements: UnkeyedDecodingContainer {
  let decoder: ShapeDecoder
  let shape: Shape
  /// Positioned at the next element. The reader does not advance if that element fails to decode.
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
