import Foundation
import Tallybook

/// The `tally` command line.
public enum Tally {
  /// In the order in which `help` lists them.
  static let verbs: [Verb] = [
    .initialize,
    .run,
    .do,
    .query,
    .import,
    .log,
    .sql,
    .status,
    .rebuild,
    .snapshot,
    .audit,
    .export,
    .report,
    .purge,
    .backup,
    .restore,
    .move,
    .help,
    .schema,
    .completions,
  ]

  /// Runs the process's arguments, and exits.
  ///
  /// - Parameters:
  ///   - features: Your own features, which are added to the standard ones.
  ///   - only: The features to use instead of the standard ones. The features that they require are added.
  public static func main(features: [Feature] = [], only: [Feature]? = nil) -> Never {
    signal(SIGPIPE, SIG_IGN)
    Interruption.allow()
    MemoryLimit.economize()
    MemoryFaults.report()
    let workspace = Workspace(
      features: Feature.list(only: only, adding: features, forStoreAt: Workspace.namedPath))
    var status: ExitStatus
    do {
      defer { try? workspace.output.flush() }
      status = try run(Array(CommandLine.arguments.dropFirst()), in: workspace)
      try workspace.output.flush()
    } catch is ClosedPipe {
      status = .done
    } catch {
      status = ExitStatus(error)
      Terminal.complain(error)
    }
    workspace.close()
    exit(status.rawValue)
  }

  /// Options may stand before the verb, so a first pass has to guess which of them take a value.
  static func guess(_ words: [String], _ catalog: Catalog) -> Arguments {
    let switches = Set((Option.global + verbs.flatMap(\.options)).filter(\.isSwitch).map(\.name))
    let booleans = Set(catalog.messages.flatMap { $0.schema.fields }.filter(\.isBoolean).map(\.flag))
    return Arguments(words, switches: switches, booleans: booleans)
  }

  private static func run(_ words: [String], in workspace: Workspace) throws -> ExitStatus {
    try workspace.catalog.check()
    let guess = guess(words, workspace.catalog)

    if guess.has("version") {
      try workspace.output.line("tally \(tallybookVersion)")
      return .done
    }
    guard let name = guess.operands.first else {
      guard guess.has("help") else {
        throw UsageError("Name a verb, such as 'tally init --demo'. 'tally help' lists them.")
      }
      try workspace.output.line(Help.overview(workspace.catalog))
      return .done
    }
    if ["version", "-v", "-V"].contains(name) {
      throw UsageError("There is no verb \(name.quoted). Try 'tally --version'.")
    }
    let verbs = workspace.catalog.verbs
    guard let verb = verbs.first(where: { $0.name == name }) else {
      let hint =
        workspace.catalog.commands[name] != nil
        ? " Try 'tally do \(name)'."
        : workspace.catalog.queries[name] != nil
          ? " Try 'tally query \(name)'." : name.suggestion(among: verbs.map(\.name))
      throw UsageError("There is no verb \(name.quoted).\(hint)")
    }
    let message = try guess.operands.dropFirst().first.flatMap { try verb.message?($0, workspace.catalog) }
    if guess.has("help") {
      try workspace.output.line(message.map(Help.page) ?? Help.page(for: verb))
      return .done
    }
    let call = try Call(words, verb: verb, message: message)
    workspace.path = try call.value("store") ?? workspace.path
    // An unset variable in a script must not name the working directory.
    guard !workspace.path.isEmpty else { throw UsageError("Option --store needs a value.") }
    workspace.isLasting = verb.name == Verb.run.name || call.has("watch") || call.has("follow")
    return try verb.run(call, workspace)
  }
}

extension Catalog {
  /// The verbs that apply to this catalog's features.
  var verbs: [Verb] { Tally.verbs.filter { $0.isOffered(self) } }
}
