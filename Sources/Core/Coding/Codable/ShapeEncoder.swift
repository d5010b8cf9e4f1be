import Foundation

/// Encodes an `Encodable` value as CBOR, guided by a shape, in the order in which the value encodes its
/// properties. The encoder checks nothing: validation does that later, and makes the result canonical.
final class ShapeEncoder: Encoder {
  private final class Output {
    @exclusivity(unchecked) var writer = ByteWriter(capacity: 256)
  }

  /// Nil for a property that the schema lacks.
  let shape: Shape?
  private let output: Output
  /// The offset of this encoder's item in the output.
  private let start: Int
  private unowned let parent: ShapeEncoder?
  private let key: (any CodingKey)?
  /// The number of entries in this encoder's map or array.
  @exclusivity(unchecked) fileprivate var count = 0
  /// Nested containers may be filled at any time, so each has its own output, which is inserted at the end.
  @exclusivity(unchecked) private var nested: [(offset: Int, encoder: ShapeEncoder)] = []

  var codingPath: [any CodingKey] { (parent?.codingPath ?? []) + (key.map { [$0] } ?? []) }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  private init(_ shape: Shape?, to output: Output, in parent: ShapeEncoder?, at key: (any CodingKey)?) {
    self.shape = shape
    self.output = output
    self.parent = parent
    self.key = key
    start = output.writer.count
  }

  /// Lends `body` the value's CBOR.
  static func encode(_ value: some Encodable, as shape: Shape, _ body: (Bytes) throws -> Void) throws {
    let encoder = ShapeEncoder(shape, to: Output(), in: nil, at: nil)
    try value.encode(to: encoder)
    encoder.finish()
    try withExtendedLifetime(encoder) { try body(encoder.output.writer.bytes) }
  }

  func container<Key>(keyedBy: Key.Type) -> KeyedEncodingContainer<Key> {
    begin(.map)
    return KeyedEncodingContainer(Properties(encoder: self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer {
    begin(.array)
    return Elements(encoder: self)
  }

  func singleValueContainer() -> any SingleValueEncodingContainer { self }

  /// Writes a head with four bytes for the count, which `finish` fills in.
  private func begin(_ major: CBOR.Major) {
    if output.writer.count == start {
      output.writer.append(major.rawValue << 5 | 26, thenBigEndian: 0, width: 4)
    }
  }

  private func finish() {
    begin(.map)
    for place in 0..<4 where count >> (8 * place) > 0 {
      output.writer.replace(at: start + 4 - place, with: UInt8(truncatingIfNeeded: count >> (8 * place)))
    }
    guard let first = nested.first?.offset else { return }
    let rest = Array(output.writer.bytes[first...])
    output.writer.truncate(to: first)
    for (index, (offset, encoder)) in nested.enumerated() {
      encoder.finish()
      output.writer.append(encoder.output.writer.bytes)
      let end = index + 1 < nested.count ? nested[index + 1].offset - first : rest.count
      output.writer.append(Array(rest[(offset - first)..<end]))
    }
  }

  /// Writes the key of a property, and returns the shape of its value.
  fileprivate func begin(property name: String) -> Shape? {
    count += 1
    name.write(cbor: &output.writer)
    switch shape {
    case .record(let schema): return name.withBytes(schema.index(of:)).map { schema.fields[$0].shape }
    case .map(_, let values): return values
    default: return nil
    }
  }

  /// Writes a property that has a direct coder, under its field number. Returns false for any other property.
  fileprivate func put<Value>(direct value: Value, named name: String) -> Bool {
    guard case .record(let schema) = shape,
      let index = schema.index(of: name, near: min(count, schema.layout.count)),
      let coder = schema.fields[index].coder?.typed(Value.self)
    else { return false }
    let length = output.writer.count
    output.writer.writeHead(.unsigned, schema.layout[index].number)
    guard coder.write(value, to: &output.writer) else {
      output.writer.truncate(to: length)
      return false
    }
    count += 1
    return true
  }

  /// Counts an element, and returns its shape.
  fileprivate func beginElement() -> Shape? {
    count += 1
    if case .list(let element, _) = shape { return element } else { return nil }
  }

  /// Writes a property or an element. If that throws, its output is removed, since the enclosing value may
  /// catch the error.
  fileprivate func put(_ value: some Encodable, at key: some CodingKey, begin: () -> Shape?) throws {
    let before = (length: output.writer.count, count: count)
    let shape = begin()
    if put(scalar: value, as: shape) { return }
    let part = ShapeEncoder(shape, to: output, in: self, at: key)
    do { try value.encode(to: part) } catch {
      output.writer.truncate(to: before.length)
      count = before.count
      throw error
    }
    part.finish()
  }

  fileprivate func nest(_ shape: Shape?, at key: any CodingKey) -> ShapeEncoder {
    let part = ShapeEncoder(shape, to: Output(), in: self, at: key)
    nested.append((output.writer.count, part))
    return part
  }

  /// Writes a value that has its own binary form. Returns false for any other value.
  private func put<Value>(scalar value: Value, as shape: Shape?) -> Bool {
    if let text: String = exactly(value) { return put(text) }
    if let number: Int = exactly(value) { return put(integer: number, as: shape) }
    if let flag: Bool = exactly(value) { return put(flag) }
    if let number: Double = exactly(value) { return put(number) }
    // A float stands for the decimal that it prints as, as it does in JSON.
    if let number: Float = exactly(value) { return put(Double(number.description) ?? .nan) }
    if let time: Timestamp = exactly(value) ?? exactly(value, as: Date.self).map(Timestamp.init(_:)) {
      if case .time = shape { return put(time) } else { return put(time.description) }
    }
    if let day: LocalDate = exactly(value), case .date = shape { return put(day) }
    if let amount: Amount = exactly(value), case .amount = shape, amount.survivesDouble { return put(amount) }
    if let url: URL = exactly(value) { return put(url.absoluteString) }
    if let data: Data = exactly(value) { return put(data.base64EncodedString()) }
    guard isSizedInteger(Value.self), let number = value as? any BinaryInteger else { return false }
    return Int(exactly: number).map { put(integer: $0, as: shape) } ?? put(Double(number))
  }

  /// In these three shapes an integer would be taken for thousandths, milliseconds or days.
  private func put(integer: Int, as shape: Shape?) -> Bool {
    switch shape {
    case .amount, .time, .date: put(Double(integer))
    default: put(integer)
    }
  }

  private func put(_ value: some CBORCoded) -> Bool {
    value.write(cbor: &output.writer)
    return true
  }
}

extension ShapeEncoder: SingleValueEncodingContainer {
  func encodeNil() { output.writer.writeNull() }

  func encode(_ value: some Encodable) throws {
    if !put(scalar: value, as: shape) { try value.encode(to: self) }
  }
}

private struct Properties<Key: CodingKey>: KeyedEncodingContainerProtocol {
  let encoder: ShapeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }

  func encodeNil(forKey key: Key) {
    _ = encoder.begin(property: key.stringValue)
    encoder.encodeNil()
  }

  func encode(_ value: some Encodable, forKey key: Key) throws {
    let name = key.stringValue
    if encoder.put(direct: value, named: name) { return }
    try encoder.put(value, at: key) { encoder.begin(property: name) }
  }

  func encodeIfPresent<Value: Encodable>(_ value: Value?, forKey key: Key) throws {
    if let value { try encode(value, forKey: key) }
  }

  func nestedContainer<Nested>(keyedBy: Nested.Type, forKey key: Key) -> KeyedEncodingContainer<Nested> {
    nest(key).container(keyedBy: Nested.self)
  }

  func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
    nest(key).unkeyedContainer()
  }
  func superEncoder() -> any Encoder { nest(PlaceKey.superclass) }
  func superEncoder(forKey key: Key) -> any Encoder { nest(key) }

  private func nest(_ key: some CodingKey) -> ShapeEncoder {
    encoder.nest(encoder.begin(property: key.stringValue), at: key)
  }
}

private struct Elements: UnkeyedEncodingContainer {
  let encoder: ShapeEncoder

  var codingPath: [any CodingKey] { encoder.codingPath }
  var count: Int { encoder.count }

  func encodeNil() {
    _ = encoder.beginElement()
    encoder.encodeNil()
  }

  func encode(_ value: some Encodable) throws {
    try encoder.put(value, at: PlaceKey.index(count)) { encoder.beginElement() }
  }

  func nestedContainer<Nested>(keyedBy: Nested.Type) -> KeyedEncodingContainer<Nested> {
    superEncoder().container(keyedBy: Nested.self)
  }

  func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { superEncoder().unkeyedContainer() }

  func superEncoder() -> any Encoder {
    let key = PlaceKey.index(count)
    return encoder.nest(encoder.beginElement(), at: key)
  }
}
