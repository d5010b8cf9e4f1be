import Tallybook

extension Workspace {
  /// The result for display, with usernames added beside user ids and avatars removed.
  func readable(_ result: JSON, of call: Call) throws -> JSON {
    guard let schema = call.message?.resultType?.schema else { return result }
    return try store().read(as: Envelope(.operator)) { context in
      let names = Usernames(context)
      // Don't repeat a name that the user has just typed.
      return try result.readable(as: .record(schema)) { user in
        try names.of(user).flatMap { call.values("username").contains($0) ? nil : $0 }
      }
    }
  }
}

extension JSON {
  fileprivate func readable(as shape: Shape, name: (UserID) throws -> String?) rethrows -> JSON {
    switch (self, shape) {
    case (.array(let elements), .list(let element, _)):
      return .array(try elements.map { try $0.readable(as: element, name: name) })
    case (.object(let members), .record(let schema)):
      var shown: [Member] = []
      for member in members where member.name != "avatar" && !member.name.hasSuffix("Avatar") {
        let field = schema[member.name]
        let value = try field.map { try member.value.readable(as: $0.shape, name: name) }
        shown.append(Member(member.name, value ?? member.value))
        guard let field, let label = schema.label(forNameOf: field) else { continue }
        let names = try (member.value.elements ?? [member.value]).map { value in
          try value.string.flatMap { try name(UserID($0)) }
        }
        if names.contains(where: { $0 != nil }) {
          shown.append(Member(label, .string(names.map { $0 ?? "-" }.joined(separator: ", "))))
        }
      }
      return .object(shown)
    default: return self
    }
  }
}

extension Schema {
  /// The label for the username of a user field. Nil for other fields, or if the record already has the name.
  fileprivate func label(forNameOf field: Field) -> String? {
    let label: String
    switch field.shape {
    case .id(of: "user"): label = field.name == userFields.first?.name ? "username" : field.name + "Name"
    case .list(.id(of: "user"), _): label = field.name + "Names"
    default: return nil
    }
    return self[label] == nil && self[field.name + "Name"] == nil ? label : nil
  }
}
