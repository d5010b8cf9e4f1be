import Tallybook

/// A subcommand of `tally`.
struct Verb: Sendable {
  let name: String
  /// Whether the verb applies to a book with these features.
  var isOffered: @Sendable (Catalog) -> Bool = { _ in true }
  /// The operands, as help shows them.
  var usage = ""
  var operands = 0...0
  let summary: String
  var options: [Option] = []
  /// For a verb whose first operand names a command or query, whose fields are then options too.
  var message: (@Sendable (String, Catalog) throws -> MessagePlan)?
  /// What a shell offers for the first operand, besides the words that `usage` spells out.
  var choices: @Sendable (Catalog) -> [String] = { _ in [] }
  let run: @Sendable (Call, Workspace) throws -> ExitStatus

  var usageLine: String { "Usage: tally \(name) \(usage.isEmpty ? "[OPTION…]" : usage)" }
}

struct Option: Sendable {
  let name: String
  /// The placeholder for the option's value in help; nil for a switch.
  let value: String?
  let summary: String

  init(_ name: String, _ value: String? = nil, _ summary: String) {
    self.name = name
    self.value = value
    self.summary = summary
  }

  init(_ name: String, _ summary: String) { self.init(name, nil, summary) }

  var isSwitch: Bool { value == nil }

  static let json = Option("json", "Print JSON.")
  static let asOf = Option(
    "as-of", "POSITION|TIME", "Query the book as it was at this position or recorded time.")

  static let global = [
    Option("store", "DIR", "The store. By default $TALLY_STORE, or else ./tally.store."),
    Option("help", "Explain the verb, command or query."),
    Option("version", "Print the version."),
  ]
}

extension Field {
  /// The name as an option: `longBreakEvery` is `long-break-every`.
  var flag: String { name.map { $0.isUppercase ? "-" + $0.lowercased() : String($0) }.joined() }

  var isBoolean: Bool { if case .boolean = shape { true } else { false } }
}
