/// A command, query, event or other object with numbered fields.
package final class Schema: Sendable {
  package let name: String
  /// The name as borrowed text, valid for the schema's lifetime.
  nonisolated(unsafe) package let borrowedName: BorrowedText
  package let summary: String
  /// In the order of the schema, which is the order in which they are shown and encoded.
  package let fields: [Field]
  package let hasPersonalFields: Bool
  package let hasSecretFields: Bool
  /// The numbers of the fields that name an event's owners.
  package let owners: [Int]
  /// Whether the binary form has the fields' names as keys. A `Codable` type's numbers shift as it is edited.
  let isKeyedByName: Bool
  /// Each field's number and traits alone, for the loops that run for every event.
  let layout: [(number: Int, traits: Field.Traits)]
  private let names: [NameKey]
  private let nameIndex: HashIndex

  package init(_ name: String, _ summary: String, _ fields: [Field], isKeyedByName: Bool = false) {
    self.isKeyedByName = isKeyedByName
    self.name = name
    let copy = UnsafeMutableRawBufferPointer.allocate(byteCount: name.utf8.count, alignment: 1)
    name.withBytes { copy.copyMemory(from: $0) }
    borrowedName = BorrowedText(Bytes(copy))
    self.summary = summary
    self.fields = fields
    layout = fields.map { ($0.number, $0.traits) }
    names = fields.map { $0.name.withBytes(NameKey.init) }
    nameIndex = HashIndex(names.map(\.hash))
    owners = fields.filter { $0.traits.contains(.owner) }.map(\.number)
    hasPersonalFields = fields.contains(where: \.isPersonal)
    hasSecretFields = fields.contains { $0.traits.contains(.secret) }
  }

  deinit { borrowedName.bytes.deallocate() }

  /// The same schema with another summary, or with other traits on its fields.
  package func refined(summary: String? = nil, adding traits: (Field) -> Field.Traits = { _ in [] }) -> Schema
  {
    Schema(name, summary ?? self.summary, fields.map { $0.adding(traits($0)) }, isKeyedByName: isKeyedByName)
  }

  package subscript(name: String) -> Field? { name.withBytes(index).map { fields[$0] } }

  /// Finds a field, trying the index `last` and the next index first. `Codable` types usually ask for their
  /// fields in order, and often several times each.
  @inline(__always)
  func index(of name: String, near last: Int) -> Int? {
    for guess in last..<min(last + 2, fields.count) where fields[guess].name == name { return guess }
    return name.withBytes(index(of:))
  }

  package func index(of name: Bytes) -> Int? {
    let key = NameKey(name)
    return nameIndex.first(key.hash) { index in
      names[index] == key && (name.count <= 16 || fields[index].name.withBytes { $0.isSame(as: name) })
    }
  }

  /// A name's length with its first and last bytes, which identify a name of up to 16 bytes exactly.
  private struct NameKey: Equatable {
    let count: Int
    let first: UInt64
    let last: UInt64

    var hash: UInt64 { (first ^ first &>> 32) &+ 31 &* (last ^ last &>> 32) }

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
    /// May be null. In a required field, null means no value. In any other field, null clears the value.
    package static let nullable = Traits(rawValue: 2)
    /// Sealed in the log under the keys of the owners.
    package static let personal = Traits(rawValue: 4)
    /// Personal, and also never shown, included in a digest or returned for a repeated command.
    package static let secret = Traits(rawValue: 8)
    /// Names a user whose key seals the personal fields.
    package static let owner = Traits(rawValue: 16)
    /// Names the user whom this event creates, and who gets a key.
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
  /// The direct coder for a property of a `Codable` type, if the property has one.
  var coder: DirectCoder?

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

  package var namesUser: Bool { if case .id(of: "user") = shape { true } else { false } }

  package func adding(_ more: Traits) -> Field {
    var field = Field(number, name, shape, traits: traits.union(more), default: defaultValue, summary)
    field.coder = coder
    return field
  }
}

extension Schema {
  /// The fields that name a user.
  package var userFields: [Field] { fields.filter(\.namesUser) }
}
