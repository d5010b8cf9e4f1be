import Foundation

/// Reads a `Decodable` value from CBOR along a shape. The value sees what it would see in the JSON of that CBOR.
final class ShapeDecoder: Decoder {
  /// One stored value.
  fileprivate struct Item {
    /// Nil for a null that is stored by leaving the field out.
    let reader: ByteReader?
    let shape: Shape

    var isNull: Bool { reader == nil || reader?.next == CBOR.null }
  }

  private let item: Item
  private let parent: ShapeDecoder?
  private let key: (any CodingKey)?

  var shape: Shape { item.shape }
  var codingPath: [any CodingKey] { (parent?.codingPath ?? []) + (key.map { [$0] } ?? []) }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  fileprivate init(_ item: Item, in parent: ShapeDecoder?, at key: (any CodingKey)?) {
    self.item = item
    self.parent = parent
    self.key = key
  }

  static func decode<Value: Decodable>(_ cbor: Bytes, as shape: Shape) throws -> Value {
    try Value(from: ShapeDecoder(Item(reader: ByteReader(cbor), shape: shape), in: nil, at: nil))
  }

  func container<Key>(keyedBy: Key.Type) throws -> KeyedDecodingContainer<Key> {
    guard var reader = item.reader, reader.nextMajor == .map else { throw mismatch([String: Any].self) }
    switch shape {
    case .record(let schema):
      return KeyedDecodingContainer(
        Properties(decoder: self, entries: .record(schema, try Fields(&reader, of: schema))))
    case .map(_, let values):
      var entries: [String: Item] = [:]
      for _ in 0..<(try reader.readCount(.map)) {
        let name = try String(cbor: &reader)
        entries[name] = Item(reader: ByteReader(try reader.skipItem()), shape: values)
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
  fileprivate func decode<Value: Decodable>(_ item: Item, at key: some CodingKey) throws -> Value {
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

/// Scalars go by what is stored, so that a type whose property has changed can say which one no longer suits it.
extension ShapeDecoder.Item {
  enum Scalar<Value> {
    case value(Value)
    /// The type decodes itself.
    case composite
    case unsuitable
  }

  func scalar<Value>(_ type: Value.Type) throws -> Scalar<Value> {
    func found<Found>(_ value: Found?) -> Scalar<Value> {
      value.flatMap { exactly($0) }.map(Scalar.value) ?? .unsuitable
    }
    if type == String.self { return found(try text) }
    if type == Int.self { return found(try integer) }
    if type == Bool.self {
      return found(reader?.next == CBOR.true ? true : reader?.next == CBOR.false ? false : nil)
    }
    if type == Double.self { return found(try number) }
    if type == Float.self { return found(try float) }
    if type == Timestamp.self { return found(try time) }
    if type == Date.self { return found(try time?.date) }
    if type == LocalDate.self, case .date = shape { return found(view?.date) }
    if type == Amount.self, case .amount = shape, let amount = try stored.map(Amount.init(thousandths:)),
      amount.survivesDouble
    {
      return found(amount)
    }
    if type == URL.self { return found(try text.flatMap { URL(string: $0) }) }
    if type == Data.self { return found(try text.flatMap { Data(base64Encoded: $0) }) }
    guard isSizedInteger(type), let type = type as? any BinaryInteger.Type else { return .composite }
    return try integer.flatMap { type.init(exactly: $0) as? Value }.map(Scalar.value) ?? .unsuitable
  }

  private var view: CBORView? { reader.map(CBORView.init(at:)) }

  /// The integer that is stored, whatever it stands for.
  private var stored: Int? {
    get throws {
      guard var reader, reader.nextMajor == .unsigned || reader.nextMajor == .negative else { return nil }
      return try Int(cbor: &reader)
    }
  }

  private var text: String? {
    get throws {
      switch shape {
      case .time: return try stored.map { Timestamp(milliseconds: $0).description }
      case .date: return try stored.map { LocalDate(ordinal: $0).description }
      case .amount, .list, .map, .record: return nil
      default:
        guard var reader, reader.nextMajor == .text else { return nil }
        return try String(cbor: &reader)
      }
    }
  }

  private var integer: Int? {
    get throws {
      switch shape {
      case .amount: try stored.flatMap { $0.isMultiple(of: 1000) ? $0 / 1000 : nil }
      case .time, .date, .list, .map, .record: nil
      default: view?.integer
      }
    }
  }

  private var number: Double? {
    get throws {
      switch shape {
      case .amount: try stored.flatMap { Double(Amount(thousandths: $0).description) }
      case .time, .date, .list, .map, .record: nil
      default: view?.number
      }
    }
  }

  /// The float nearest to the number's decimal, unless the number is too large or too small for one.
  private var float: Float? {
    get throws {
      guard let number = try number, let float = Float(number.description) else { return nil }
      return float.isFinite && (float != 0 || number == 0) ? float : nil
    }
  }

  private var time: Timestamp? {
    get throws {
      guard case .time = shape else { return try text.flatMap { Timestamp($0) } }
      return try stored == nil ? nil : view?.time
    }
  }
}

private struct Properties<Key: CodingKey>: KeyedDecodingContainerProtocol {
  enum Entries {
    case record(Schema, Fields)
    case map([String: ShapeDecoder.Item])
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

  private func item(_ key: some CodingKey) throws -> ShapeDecoder.Item {
    guard let item = find(key.stringValue) else {
      throw DecodingError.keyNotFound(key, .init(codingPath: codingPath, debugDescription: "It is missing."))
    }
    return item
  }

  private func find(_ name: String) -> ShapeDecoder.Item? {
    switch entries {
    case .map(let items): return items[name]
    case .record(let schema, let fields):
      guard let index = name.withBytes(schema.index(of:)) else { return nil }
      let reader = fields.reader(schema.layout[index].number)
      guard reader != nil || schema.layout[index].traits.isSuperset(of: [.required, .nullable]) else {
        return nil
      }
      return ShapeDecoder.Item(reader: reader, shape: schema.fields[index].shape)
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

  private mutating func next<Value>(_ read: (ShapeDecoder, ShapeDecoder.Item, PlaceKey) throws -> Value)
    throws
    -> Value
  {
    let key = PlaceKey.index(currentIndex)
    guard !isAtEnd else {
      throw DecodingError.valueNotFound(
        Value.self, .init(codingPath: codingPath + [key], debugDescription: "The list has ended."))
    }
    let value = try read(decoder, ShapeDecoder.Item(reader: reader, shape: shape), key)
    try reader.skipItem()
    currentIndex += 1
    return value
  }
}
