import Tallybook

/// The Swift names of a book's messages and enums, so that a generated client uses the same names.
struct TypeNames {
  private let catalog: Catalog
  /// The enums that have each list of cases.
  private var choices: [[String]: Set<String>] = [:]
  private var seen: Set<ObjectIdentifier> = []

  init(_ catalog: Catalog) {
    self.catalog = catalog
    for message in catalog.messages {
      findChoices(in: message.type)
      if let result = message.resultType { findChoices(in: result) }
    }
  }

  func of(_ endpoint: Endpoint) -> String {
    let message = (endpoint.isCommand ? catalog.commands : catalog.queries)[endpoint.name]
    return message.map { "\($0.type)" } ?? endpoint.name
  }

  /// The enum with these cases, unless there are several.
  func ofChoice(_ cases: JSON?) -> String? {
    let names = choices[cases?.elements?.compactMap(\.string) ?? []]
    return names?.count == 1 ? names?.first : nil
  }

  /// A schema knows a choice only by its cases, so this looks at the properties of a sample of each type.
  private mutating func findChoices(in type: Any.Type) {
    guard seen.insert(ObjectIdentifier(type)).inserted else { return }
    if let choice = type as? any (CaseIterable & RawRepresentable).Type {
      if let cases = choice.spellings { choices[cases, default: []].insert("\(type)") }
    } else if let container = type as? any Container.Type {
      findChoices(in: container.contentType)
    } else if let sample = (type as? any SchemaValue.Type)?.blank ?? (type as? any Decodable.Type)?.sample {
      for property in Mirror(reflecting: sample).children { findChoices(in: Swift.type(of: property.value)) }
    }
  }
}

extension CaseIterable where Self: RawRepresentable {
  fileprivate static var spellings: [String]? { allCases.map { $0.rawValue } as? [String] }
}

extension SchemaValue {
  fileprivate static var blank: Any? {
    try? Self(cbor: ByteWriter.collect { Shape.record(schema).writeBlank(to: &$0) })
  }
}

extension Decodable {
  fileprivate static var sample: Any? { try? ShapeProbe.examine(Self.self).sample }
}

private protocol Container {
  static var contentType: Any.Type { get }
}

extension Optional: Container {
  fileprivate static var contentType: Any.Type { Wrapped.self }
}

extension Array: Container {
  fileprivate static var contentType: Any.Type { Element.self }
}

extension Dictionary: Container {
  fileprivate static var contentType: Any.Type { Value.self }
}

extension Clearable: Container {
  fileprivate static var contentType: Any.Type { Value.self }
}
