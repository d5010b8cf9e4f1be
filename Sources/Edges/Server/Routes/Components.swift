import Tallybook

/// The named schemas of an OpenAPI document, in the forms that code generators read.
///
/// Each object, union and enum is moved here and replaced by a reference. A nullable value gets the type
/// `[X, "null"]`, and response objects allow new fields.
struct Components {
  /// The keywords that describe a property rather than its type.
  private static let annotations: Set = ["description", "default", "x-personal", "x-secret"]

  private let names: TypeNames
  private var byName: [String: JSON] = [:]

  init(_ names: TypeNames) { self.names = names }

  var schemas: JSON { .object(byName.sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value) }) }

  /// The operations of a path, with references in place of their schemas.
  mutating func naming(inPath path: JSON) -> JSON {
    path.mapMembers { _, operation in
      let name = operation["operationId"]?.string?.asTypeName ?? ""
      return operation.mapMembers { key, part in
        naming(
          in: part, after: name + (key == "responses" ? "Result" : "Request"), isSent: key != "responses")
      }
    }
  }

  /// Any part of an operation. A schema without a title is named after `owner`.
  mutating func naming(in part: JSON, after owner: String, isSent: Bool) -> JSON {
    if let elements = part.elements {
      return .array(elements.map { naming(in: $0, after: owner, isSent: isSent) })
    }
    let owner = owner + (part["name"]?.string?.asTypeName ?? "")
    return part.mapMembers { key, value in
      ["schema", "x-itemSchema"].contains(key)
        ? reference(to: value, orNamed: owner, isSent: isSent)
        : naming(in: value, after: owner, isSent: isSent)
    }
  }

  /// A reference to the schema, or the schema itself if it needs no name.
  private mutating func reference(to original: JSON, orNamed fallback: String, isSent: Bool) -> JSON {
    let plain = original.withTypeList.withTypedConstant
    let title = plain["title"]?.string.flatMap { $0.first?.isUppercase == true ? $0.asTypeName : nil }
    let isGeneric = title == "Page" || title == "Answer"
    let owner = isGeneric ? fallback : title ?? names.ofChoice(plain["enum"]) ?? fallback
    var schema = plain.mapMembers { key, value in
      switch key {
      case "properties":
        value.mapMembers { reference(to: $1, orNamed: owner + $0.asTypeName, isSent: isSent) }
      case "items": reference(to: value, orNamed: owner + "Item", isSent: isSent)
      case "additionalProperties" where value.members != nil:
        reference(to: value, orNamed: owner + "Value", isSent: isSent)
      case "oneOf", "anyOf":
        .array(value.elements?.map { reference(to: $0, orNamed: owner + "Case", isSent: isSent) } ?? [])
      default: value
      }
    }
    schema.set("x-field", to: nil)
    if !isSent, schema["additionalProperties"] == .boolean(false) {
      schema.set("additionalProperties", to: nil)
    }
    if let tag = schema["discriminator"]?["propertyName"]?.string {
      schema.set(
        "discriminator", to: ["propertyName": .string(tag), "mapping": mapping(of: schema, by: tag)])
    }
    guard ["properties", "enum", "oneOf", "anyOf"].contains(where: { schema[$0] != nil }) else {
      return schema
    }

    let properties = schema["properties"]
    let name =
      switch title {
      case "Page": (properties?["items"]?["items"]?.referencedName ?? owner) + "Page"
      case "Answer": (properties?["result"]?.referencedName ?? "Empty") + "Answer"
      default: owner
      }
    let isNullable = schema["type"]?.elements != nil
    let (own, annotations) = schema.split { Self.annotations.contains($0) }
    let address = "#/components/schemas/" + add(own, as: isNullable ? "Nullable" + name : name)
    return .object([JSON.Member("$ref", .string(address))] + (annotations.members ?? []))
  }

  /// Returns the name that the schema gets, since two of an embedder's types may ask for the same name.
  private mutating func add(_ schema: JSON, as wanted: String) -> String {
    var (schema, name, count) = (schema, wanted, 1)
    while true {
      schema.set("title", to: .string(name))
      if byName[name, default: schema] == schema { break }
      count += 1
      name = wanted + String(count)
    }
    byName[name] = schema
    return name
  }

  private func mapping(of union: JSON, by tag: String) -> JSON {
    .object(
      (union["oneOf"]?.elements ?? []).compactMap { member in
        let value = member.referencedName.flatMap { byName[$0]?["properties"]?[tag]?["const"]?.string }
        return value.map { JSON.Member($0, member["$ref"] ?? .null) }
      })
  }
}

extension JSON {
  fileprivate var referencedName: String? {
    self["$ref"]?.string?.split(separator: "/").last.map(String.init)
  }

  /// With `type: [X, "null"]` in place of `anyOf: [X, {type: "null"}]`, which Apple's generator drops.
  fileprivate var withTypeList: JSON {
    guard let cases = self["anyOf"]?.elements, cases.count == 2, cases[1] == ["type": "null"],
      let type = cases[0]["type"]
    else { return self }
    var schema = cases[0]
    for member in members ?? [] where member.name != "anyOf" { schema.set(member.name, to: member.value) }
    schema.set("type", to: [type, "null"])
    schema.set("enum", to: schema["enum"]?.elements.map { .array($0 + [.null]) })
    return schema
  }

  /// An enum with one case is a constant. It needs a type, or generators would treat it as any value.
  fileprivate var withTypedConstant: JSON {
    var schema = self
    if let choices = self["enum"]?.elements, choices.count == 1 {
      schema.set("enum", to: nil)
      schema.set("const", to: choices[0])
    }
    switch schema["const"] {
    case .boolean: schema.set("type", to: "boolean")
    case .number: schema.set("type", to: "integer")
    case .string: schema.set("type", to: "string")
    default: break
    }
    return schema
  }

  fileprivate func mapMembers(_ transform: (String, JSON) -> JSON) -> JSON {
    members.map { .object($0.map { Member($0.name, transform($0.name, $0.value)) }) } ?? self
  }

  fileprivate func split(by isSecond: (String) -> Bool) -> (JSON, JSON) {
    let members = members ?? []
    return (.object(members.filter { !isSecond($0.name) }), .object(members.filter { isSecond($0.name) }))
  }

  /// Replaces a member where it stands, adds it, or with nil removes it.
  fileprivate mutating func set(_ name: String, to value: JSON?) {
    guard var members else { return }
    let place = members.firstIndex { $0.name == name }.map { $0..<$0 + 1 } ?? members.count..<members.count
    members.replaceSubrange(place, with: value.map { [Member(name, $0)] } ?? [])
    self = .object(members)
  }
}

extension String {
  /// `health-day` as `HealthDay`.
  fileprivate var asTypeName: String {
    split { !($0.isASCII && ($0.isLetter || $0.isNumber)) }.map { $0.prefix(1).uppercased() + $0.dropFirst() }
      .joined()
  }
}
