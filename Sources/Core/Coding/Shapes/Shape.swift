/// What a schema says of a value, at run time. It drives validation, JSON, sealing, flags and help.
package indirect enum Shape: Sendable {
  case boolean
  case integer(ClosedRange<Int>?)
  case amount(ClosedRange<Amount>?)
  case number(ClosedRange<Double>?)
  /// Text of so many Unicode scalars, and at most so many bytes of UTF-8.
  case text(length: ClosedRange<Int>?, bytes: Int?)
  /// The id of a kind of thing, such as "user".
  case id(of: String)
  case choice([String])
  /// Text that a Swift type reads, such as a zone or the name of a feed. The type gives its usual spelling.
  case spelled(examples: [String], normalize: @Sendable (String) -> String?)
  case time
  case date
  case list(Shape, count: ClosedRange<Int>?)
  case map(keys: Shape, values: Shape)
  case record(Schema)

  package static func spelled<Value: Spelled>(_: Value.Type) -> Shape {
    .spelled(examples: Value.examples) { Value(text: $0)?.text }
  }

  package static let zone = spelled(Zone.self)

  /// What a value must be, to end the sentence "It must be …".
  package var expectation: String {
    func within<Bound>(_ range: ClosedRange<Bound>?) -> String {
      range.map { " from \($0.lowerBound) to \($0.upperBound)" } ?? ""
    }
    return switch self {
    case .boolean: "true or false"
    case .integer(let range): "a whole number" + within(range)
    case .amount(let range): "a number" + within(range)
    case .number(let range): "a number" + within(range)
    case .text(let length?, let bytes) where length.upperBound != bytes:
      "text of \(length.lowerBound) to \(length.upperBound) characters"
    case .text(let length, _): (length?.lowerBound ?? 0) > 0 ? "text that is not empty" : "text"
    case .id: "an id: \(String.idRule)"
    case .choice(let names): "one of " + names.joined(separator: ", ")
    case .spelled(let examples, _): "like " + examples.joined(separator: ", ")
    case .time: "a time with its offset, like 2026-03-02T20:05:00Z"
    case .date: "a date, like 2026-03-02"
    case .list(_, let count):
      "a list" + (count.map { " of \($0.lowerBound) to \($0.upperBound) items" } ?? "")
    case .map, .record: "an object"
    }
  }
}

/// Text with a grammar of its own.
package protocol Spelled: TextCoded, Sendable {
  /// For help and refusals. The first also stands in for an erased value.
  static var examples: [String] { get }
}

extension Zone: Spelled {
  package static let examples = ["Europe/Madrid", "UTC", "+05:30"]
}

/// A command, query, event or other object with numbered fields.
package final class Schema: Sendable {
  package let name: String
  package let summary: String
  /// In the order of the schema, which is the order in which they are shown and encoded.
  package let fields: [Field]
  package let hasPersonalFields: Bool
  package let hasSecretFields: Bool
  /// Whether the binary form has the fields' names as keys. A `Codable` type's numbers shift as it is edited.
  let isKeyedByName: Bool
  /// Each field's number and traits alone, for the loops that run for every event.
  let layout: [(number: Int, traits: Field.Traits)]
  private let names: [NameKey]

  package init(_ name: String, _ summary: String, _ fields: [Field], isKeyedByName: Bool = false) {
    self.isKeyedByName = isKeyedByName
    self.name = name
    self.summary = summary
    self.fields = fields
    layout = fields.map { ($0.number, $0.traits) }
    names = fields.map { $0.name.withBytes(NameKey.init) }
    hasPersonalFields = fields.contains(where: \.isPersonal)
    hasSecretFields = fields.contains { $0.traits.contains(.secret) }
  }

  package subscript(name: String) -> Field? { name.withBytes(index).map { fields[$0] } }

  package func index(of name: Bytes) -> Int? {
    let key = NameKey(name)
    return names.indices.first { index in
      names[index] == key && (name.count <= 16 || fields[index].name.withBytes { $0.elementsEqual(name) })
    }
  }

  /// A name's length and both its ends, which are all of it up to 16 bytes.
  private struct NameKey: Equatable {
    let count: Int
    let first: UInt64
    let last: UInt64

    init(_ name: Bytes) {
      count = name.count
      (first, last) = count < 8 ? (name.shortWord, 0) : (name.word(at: 0), name.word(at: count - 8))
    }
  }
}

package struct Field: Sendable {
  package struct Traits: OptionSet, Sendable {
    package let rawValue: Int

    package init(rawValue: Int) { self.rawValue = rawValue }

    /// Always present in JSON.
    package static let required = Traits(rawValue: 1)
    /// May be null: a required field then has no value, and any other is being cleared.
    package static let nullable = Traits(rawValue: 2)
    /// Sealed in the log under the keys of the owners.
    package static let personal = Traits(rawValue: 4)
    /// Personal, and besides never shown, digested or repeated.
    package static let secret = Traits(rawValue: 8)
    /// Names a user whose key seals the personal fields.
    package static let owner = Traits(rawValue: 16)
    /// Names the user whom this event brings into being, and who gets a key.
    package static let enrols = Traits(rawValue: 32)

    package var isPersonal: Bool { contains(.personal) || contains(.secret) }
  }

  package let number: Int
  package let name: String
  package let shape: Shape
  package let traits: Traits
  /// The default in JSON, for help. The generated type applies it.
  package let defaultValue: String?
  package let summary: String

  package init(
    _ number: Int, _ name: String, _ shape: Shape, traits: Traits = [], default defaultValue: String? = nil,
    _ summary: String
  ) {
    self.number = number
    self.name = name
    self.shape = shape
    self.traits = traits
    self.defaultValue = defaultValue
    self.summary = summary
  }

  package var isRequired: Bool { traits.contains(.required) }
  package var isPersonal: Bool { traits.isPersonal }

  package func adding(_ more: Traits) -> Field {
    Field(number, name, shape, traits: traits.union(more), default: defaultValue, summary)
  }
}

/// A type that was generated from a schema, or that adapts a `Codable` one.
package protocol SchemaValue: CBORCoded, Sendable {
  static var schema: Schema { get }
  /// The value as an embedder knows it.
  var unwrapped: any Sendable { get }

  func write(json output: inout ByteWriter) throws
}

extension SchemaValue {
  package var unwrapped: any Sendable { self }

  package func write(json output: inout ByteWriter) throws { try writeBySchema(json: &output) }

  /// Goes by way of its binary form. Most generated results write themselves directly.
  package func writeBySchema(json output: inout ByteWriter) throws {
    var binary = ByteWriter(capacity: 1000)
    write(cbor: &binary)
    try Self.schema.write(jsonOf: binary.bytes, to: &output)
  }

  /// The value as programs outside see it.
  package func json() throws -> JSON {
    try ByteWriter.collect(write(json:)).withUnsafeBytes { try JSON(parsing: $0) }
  }
}

extension Schema {
  /// The fields that name a user.
  package var userFields: [Field] {
    fields.filter { if case .id(of: "user") = $0.shape { true } else { false } }
  }
}
