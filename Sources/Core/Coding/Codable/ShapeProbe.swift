/// Learns the shape of a `Decodable` type, by letting it decode a made-up value and noting what it asks for.
package final class ShapeProbe: Decoder {
  /// A made-up value, and the shape learned while decoding it. Each id in the value is spelled as the name of
  /// its property.
  package struct Finding<Value> {
    package let sample: Value
    package let shape: Shape
    package var traits: Field.Traits = []
    /// The value itself, and then its parts.
    var stored: [StoredProperty]
    var coder: DirectCoder?
  }

  private static let depthLimit = 16

  package let codingPath: [any CodingKey]
  package var userInfo: [CodingUserInfoKey: Any] { [:] }

  fileprivate var fields: [Field] = []
  /// Nil for a type with properties.
  fileprivate var shape: Shape?
  fileprivate var traits: Field.Traits = []
  fileprivate var stored = [StoredProperty(type: "a struct")]

  private init(at path: [any CodingKey]) { codingPath = path }

  package static func examine<Value: Decodable>(_ type: Value.Type, at path: [any CodingKey] = []) throws
    -> Finding<Value>
  {
    do {
      guard path.count < depthLimit else { throw Malformed("it holds itself") }
      if let known = try knownShape(of: type, at: path), let sample = known.sample as? Value {
        return Finding(
          sample: sample, shape: known.shape, traits: known.traits, stored: known.stored, coder: known.coder)
      }
      let probe = ShapeProbe(at: path)
      let sample = try Value(from: probe)
      guard probe.fields.count <= Fields.limit else {
        throw Malformed("it has more than \(Fields.limit) properties")
      }
      probe.fields = try FieldRule.applying(to: probe.fields, of: type, isNested: !path.isEmpty)
      let name = String("\(type)".prefix { $0 != "<" })
      return Finding(
        sample: sample, shape: probe.shape ?? .record(Schema(name, "", probe.fields, isKeyedByName: true)),
        traits: probe.traits, stored: probe.stored)
    } catch  where !(error is UnsupportedType) {
      let cause =
        (error as? Malformed)?.description
        ?? "it does not decode from made-up values. An enum must be CaseIterable and have raw values"
      let place = path.first.map { " in property '\($0.stringValue)'" } ?? ""
      throw UnsupportedType(description: "\(type)\(place) cannot be used, since \(cause).")
    }
  }

  /// Examines what lies inside a list, a dictionary or a `Personal`.
  static func examine<Value: Decodable>(partOf path: [any CodingKey]) throws -> Finding<Value> {
    let finding = try examine(Value.self, at: path + path.suffix(1))
    guard !finding.traits.isPersonal else { throw misplacedPersonal }
    guard !finding.shape.hasSecretFields else { throw FieldRule.misplacedSecret }
    return finding
  }

  fileprivate static let misplacedPersonal = Malformed(
    "Personal must be around a whole property of the event itself")

  package func container<Key>(keyedBy: Key.Type) -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(Properties(probe: self))
  }

  package func singleValueContainer() -> any SingleValueDecodingContainer { self }

  package func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
    throw Malformed("the only collections are arrays, and dictionaries with String keys")
  }
}

/// A `Codable` type that has no shape.
package struct UnsupportedType: Error, CustomStringConvertible {
  package let description: String

  package init(description: String) { self.description = description }
}

extension ShapeProbe: SingleValueDecodingContainer {
  package func decodeNil() -> Bool {
    traits.insert(.nullable)
    return false
  }

  package func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    let finding = try Self.examine(type, at: codingPath)
    shape = finding.shape
    traits.formUnion(finding.traits)
    stored = finding.stored
    if traits.contains(.nullable) { stored[0].isOptional = true }
    return finding.sample
  }
}

private final class Properties<Key: CodingKey>: KeyedDecodingContainerProtocol {
  private let probe: ShapeProbe
  /// The properties whose presence the type has checked, which it does only for optional properties.
  private var optional: Set<String> = []
  /// The properties that the type has checked for null. Any `Personal` may be missing, but only an optional
  /// `Personal` is checked for null.
  private var nullable: Set<String> = []

  init(probe: ShapeProbe) { self.probe = probe }

  var codingPath: [any CodingKey] { probe.codingPath }
  var allKeys: [Key] { [] }

  func contains(_ key: Key) -> Bool {
    optional.insert(key.stringValue)
    return true
  }

  func decodeNil(forKey key: Key) -> Bool {
    nullable.insert(key.stringValue)
    return false
  }

  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    let finding = try ShapeProbe.examine(type, at: codingPath + [key])
    guard codingPath.isEmpty || !finding.traits.isPersonal else { throw ShapeProbe.misplacedPersonal }
    let name = key.stringValue
    let traits = finding.traits.union(optional.contains(name) || finding.traits.isPersonal ? [] : .required)
    var field = Field(probe.fields.count + 1, name, finding.shape, traits: traits, "")
    field.coder = finding.coder
    probe.fields.append(field)
    var stored = finding.stored
    if (traits.isPersonal ? nullable : optional).contains(name) { stored[0].isOptional = true }
    probe.stored += stored.map { $0.under(name) }
    return finding.sample
  }

  private var nesting: Malformed { Malformed("it asks for a nested container") }

  func nestedContainer<Nested>(keyedBy: Nested.Type, forKey: Key) throws -> KeyedDecodingContainer<Nested> {
    throw nesting
  }

  func nestedUnkeyedContainer(forKey: Key) throws -> any UnkeyedDecodingContainer { throw nesting }
  func superDecoder() throws -> any Decoder { throw nesting }
  func superDecoder(forKey: Key) throws -> any Decoder { throw nesting }
}
