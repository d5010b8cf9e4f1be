import Tallybook

/// The help pages, all drawn from the verbs and the schemas.
enum Help {
  static func overview(_ catalog: Catalog) -> String {
    func names(_ messages: (Vocabulary) -> [MessagePlan]) -> [(String, String)] {
      catalog.vocabularies.map {
        ($0.name, messages($0).map { $0.schema.name }.sorted().joined(separator: ", "))
      }
      .filter { !$0.1.isEmpty }
    }
    return page(
      "Usage: tally VERB [OPTION…]",
      "Runs, queries and audits a Tallybook store. 'tally help NAME' explains any name below.",
      [
        ("Verbs", catalog.verbs.map { ($0.name, $0.summary) }),
        ("Commands, for 'tally do'", names { $0.commands }),
        ("Queries, for 'tally query'", names { $0.queries }),
        ("Options", Option.global.map(entry)),
        (
          "Exit status",
          [
            ("0", "Done."), ("1", "A command, query or imported row was refused."),
            ("2", "The command line is invalid."),
            ("3", "The store is missing, damaged or unwritable, or fails an audit."),
          ]
        ),
      ])
  }

  static func page(for verb: Verb) -> String {
    page(
      verb.usageLine, verb.summary,
      [("Options", (verb.options + Option.global.prefix(1)).map(entry))])
  }

  static func page(for feature: Vocabulary) -> String {
    func entries(_ schemas: [Schema]) -> [(String, String)] {
      Dictionary(schemas.map { ($0.name, $0.summary) }) { $1 }.sorted { $0.key < $1.key }.map { ($0, $1) }
    }
    return page(
      "Feature: \(feature.name)",
      "'tally help NAME' explains a command or query, and 'tally schema NAME' gives the fields of an event.",
      [
        ("Commands, for 'tally do'", entries(feature.commands.map { $0.schema })),
        ("Queries, for 'tally query'", entries(feature.queries.map { $0.schema })),
        (
          "Events, for 'tally log' and 'tally sql'",
          entries(feature.events.sorted { $0.version < $1.version }.map { $0.schema })
        ),
      ])
  }

  static func page(for message: MessagePlan) -> String {
    let isCommand = message.isCommand
    let shared = Request.envelopeSchema.fields.filter {
      message.schema[$0.name] == nil && (isCommand || $0.name != "id")
    }
    return page(
      "Usage: tally \(isCommand ? "do" : "query") \(message.schema.name) [OPTION…]",
      "\(message.schema.summary) It is for \(message.access.description).",
      [
        ("Fields", message.schema.fields.map(entry)),
        ("As for any \(isCommand ? "command" : "query")", shared.map(entry)),
        (
          "Result",
          message.resultType?.schema.fields.map { ($0.name, $0.summary + parts(of: $0.shape)) } ?? []
        ),
      ])
  }

  private static func parts(of shape: Shape) -> String {
    guard case .list(.record(let item), _) = shape else { return "" }
    return " Each has " + item.fields.map(\.name).joined(separator: ", ") + "."
  }

  private static func entry(_ option: Option) -> (String, String) {
    ("--" + option.name + (option.value.map { " " + $0 } ?? ""), option.summary)
  }

  private static func entry(_ field: Field) -> (String, String) {
    var notes = [field.summary]
    var shape = field.shape
    if case .list(let element, _) = shape {
      notes.append("Repeat the option for each.")
      shape = element
    }
    let value: String
    switch shape {
    case .boolean: value = ""
    case .integer, .amount, .number: value = " N"
    case .text: value = " TEXT"
    case .id(let kind): value = kind == "user" ? " ID|@NAME" : " ID"
    case .choice, .formatted: value = " NAME"
    case .time: value = " TIME"
    case .date: value = " DATE"
    case .list, .map, .record: value = " JSON"
    }
    switch shape {
    case .integer(.some), .amount(.some), .number(.some), .choice, .formatted:
      if field.name != "after" {
        notes.append(shape.expectation.prefix(1).uppercased() + shape.expectation.dropFirst() + ".")
      }
    default: break
    }
    if case .time = shape { notes.append("It may be local, with --zone, or relative, such as -1h or +2d.") }
    if let fallback = field.defaultValue { notes.append("By default \(fallback.filter { $0 != "\"" }).") }
    if field.isRequired { notes.append("Required.") }
    return ("--" + field.flag + value, notes.joined(separator: " "))
  }

  private static func page(_ usage: String, _ summary: String, _ sections: [(String, [(String, String)])])
    -> String
  {
    let width = min(Terminal.width ?? 100, 110)
    var lines = [usage, ""] + summary.wrapped(to: width)
    for (title, entries) in sections where !entries.isEmpty {
      let indent = (entries.map(\.0.count).max() ?? 0) + 4
      lines += ["", Terminal.bold(title + ":")]
      for (name, text) in entries {
        guard width - indent >= 30 else {
          lines += ["  " + name] + text.wrapped(to: width - 4).map { "    " + $0 }
          continue
        }
        for (index, line) in text.wrapped(to: width - indent).enumerated() {
          let lead = index == 0 ? "  " + name : ""
          lines.append(lead + String(repeating: " ", count: indent - lead.count) + line)
        }
      }
    }
    return lines.joined(separator: "\n")
  }
}
