import Tallybook

extension Verb {
  static let help = Verb(
    name: "help", usage: "[NAME]", operands: 0...1,
    summary: "List the verbs, commands and queries, or explain one.",
    choices: \.helpTopics
  ) { call, workspace in
    guard let name = call.operands.first else {
      try workspace.output.line(Help.overview(workspace.catalog))
      return .done
    }
    let pages =
      Tally.verbs.filter { $0.name == name }.map(Help.page)
      + workspace.catalog.messages.filter { $0.schema.name == name }.map(Help.page)
    guard !pages.isEmpty else {
      throw UsageError(
        "Nothing is named \(name.quoted).\(name.suggestion(among: workspace.catalog.helpTopics))")
    }
    try workspace.output.line(pages.joined(separator: "\n\n"))
    return .done
  }

  static let schema = Verb(
    name: "schema", usage: "[NAME]", operands: 0...1,
    summary: "Print the JSON Schema of a command, query or event, or of them all.",
    choices: \.schemaNames
  ) { call, workspace in
    func members(_ types: [any SchemaValue.Type]) -> [JSON.Member] {
      types.map { JSON.Member($0.schema.name, $0.jsonSchema) }.sorted { $0.name < $1.name }
    }
    let vocabularies = workspace.catalog.vocabularies
    let latest = Dictionary(grouping: vocabularies.flatMap(\.events)) { $0.schema.name }
      .values.compactMap { $0.max { $0.version < $1.version } }
    let kinds = [
      ("commands", members(vocabularies.flatMap(\.commands))),
      ("queries", members(vocabularies.flatMap(\.queries))),
      ("events", members(latest)),
    ]
    var document = JSON.object(kinds.map { JSON.Member($0, .object($1)) })
    if let name = call.operands.first {
      let all = kinds.flatMap(\.1)
      guard let found = all.first(where: { $0.name == name }) else {
        throw UsageError("There is no schema \(name.quoted).\(name.suggestion(among: all.map(\.name)))")
      }
      document = found.value
    }
    try workspace.output.line(document.indented)
    return .done
  }
}

extension SchemaValue {
  fileprivate static var jsonSchema: JSON {
    let result = (self as? any Message.Type)?.resultType.map { Shape.record($0.schema).jsonSchema }
    return .object(
      [JSON.Member("$schema", "https://json-schema.org/draft/2020-12/schema")]
        + (Shape.record(schema).jsonSchema.members ?? [])
        + (result.map { [JSON.Member("$defs", ["result": $0])] } ?? []))
  }
}

extension Catalog {
  /// One by one, since converting a whole array would search the program for each type's conformance.
  var messages: [any Message.Type] {
    func widened<Kind: Message>(_ type: Kind.Type) -> any Message.Type { type }
    return vocabularies.flatMap { $0.commands.map { widened($0) } + $0.queries.map { widened($0) } }
  }

  fileprivate var helpTopics: [String] { Tally.verbs.map(\.name) + messages.map { $0.schema.name } }

  fileprivate var schemaNames: [String] {
    messages.map { $0.schema.name } + vocabularies.flatMap(\.events).map { $0.schema.name }
  }
}
