/// The properties that one version of a `Codable` event had in the build that wrote the event.
///
/// The log keeps each shape, since stored values alone do not distinguish an `Int` from an `Amount`, or an
/// omitted property from a renamed property.
package struct EventShape: Hashable, Sendable {
  package static let cure =
    "Undo the change, or keep the old type with an 'upcast' and give the changed one the next 'version'."

  package let name: String
  package let version: Int
  /// In the order of their paths.
  private let properties: [StoredProperty]

  package init(of type: (some CodableMessage).Type, version: Int) throws {
    (name, self.version) = (type.name, version)
    properties = try ShapeProbe.examine(type).stored.dropFirst().sorted { $0.path < $1.path }
  }

  /// Why a type of this shape would misread events of the `stored` shape; nil if it reads them correctly.
  package func misreading(of stored: EventShape) -> String? {
    for old in stored.properties {
      guard let new = self[old.path] else { return Self.missing(old.path) }
      if let change = new.change(from: old) { return "Property '\(old.path)' \(change)." }
    }
    let added = properties.first { property in
      !property.isOptional && stored[property.path] == nil
        && property.parent.map { stored[$0] != nil } != false
    }
    return added.map { "Property '\($0.path)' is new, so it must be optional." }
  }

  package static func missing(_ path: String) -> String {
    "They have a property '\(path)', which the type lacks. If it was renamed, CodingKeys can keep the stored name."
  }

  private subscript(path: String) -> StoredProperty? { properties.first { $0.path == path } }
}

/// A property of an event, or a part of a property.
struct StoredProperty: Hashable, Sendable {
  /// Such as `items[].price`, where `[]` stands for the elements of an array or the values of a dictionary.
  var path = ""
  /// The Swift name of a type that has a stored form of its own, or else its kind, such as "a struct".
  let type: String
  var isOptional = false
  var isPersonal = false
  /// The names of an enum's cases, by their raw values.
  var cases: [String: String] = [:]

  /// The same property, with the name of its container prefixed to its path.
  func under(_ name: String) -> StoredProperty {
    var property = self
    property.path = name + (path.isEmpty || path.hasPrefix("[") ? path : "." + path)
    return property
  }

  fileprivate var parent: String? {
    if path.hasSuffix("[]") { return String(path.dropLast(2)) }
    return path.lastIndex(of: ".").map { String(path[..<$0]) }
  }

  /// The change that would make old values be misread, as a phrase that follows the property's name.
  fileprivate func change(from old: StoredProperty) -> String? {
    let isWider =
      type == "Int" && (old.type.hasPrefix("Int") || old.type.hasPrefix("UInt"))
      || type == "Double" && old.type == "Float"
    guard type == old.type || isWider else { return "was stored as \(old.type), and is now \(type)" }
    guard isPersonal == old.isPersonal else { return isPersonal ? "was not Personal" : "was Personal" }
    guard isOptional || !old.isOptional else { return "was optional" }
    for (value, name) in old.cases.sorted(by: <) {
      // A case may be renamed, as long as no other case takes its old name.
      if cases[value] == nil || cases[value] != name && cases.values.contains(name) {
        return "had a case '\(name)' with the raw value '\(value)'"
      }
    }
    return nil
  }
}

extension EventShape: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    (name, version, properties) = try (fields.required(1), fields.required(2), fields.required(3))
  }

  package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, name, in: &writer)
    fields.put(2, version, in: &writer)
    fields.put(3, properties, in: &writer)
    fields.finish(in: &writer)
  }
}

extension StoredProperty: CBORCoded {
  init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    try self.init(
      path: fields.required(1), type: fields.required(2), isOptional: fields.required(3),
      isPersonal: fields.required(4), cases: fields.required(5))
  }

  func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, path, in: &writer)
    fields.put(2, type, in: &writer)
    fields.put(3, isOptional, in: &writer)
    fields.put(4, isPersonal, in: &writer)
    fields.put(5, cases, in: &writer)
    fields.finish(in: &writer)
  }
}

extension Shape {
  /// The path of the first property in a stored value that this shape lacks. The reader advances past the
  /// value.
  package func unknownProperty(in reader: inout ByteReader, at path: String = "") throws -> String? {
    switch (self, reader.nextMajor) {
    case (.record(let schema), .map):
      for _ in 0..<(try reader.readCount(.map)) {
        let name = try String(cbor: &reader)
        let place = path.isEmpty ? name : "\(path).\(name)"
        guard let field = schema[name] else { return place }
        if let unknown = try field.shape.unknownProperty(in: &reader, at: place) { return unknown }
      }
    case (.list(let element, _), .array):
      for _ in 0..<(try reader.readCount(.array)) {
        if let unknown = try element.unknownProperty(in: &reader, at: path + "[]") { return unknown }
      }
    case (.map(_, let values), .map):
      for _ in 0..<(try reader.readCount(.map)) {
        try reader.skipItem()
        if let unknown = try values.unknownProperty(in: &reader, at: path + "[]") { return unknown }
      }
    default: try reader.skipItem()
    }
    return nil
  }
}
