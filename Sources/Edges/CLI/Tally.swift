import Foundation
import Tallybook

/// The `tally` command line.
public enum Tally {
  static let version = "1.0.0"

  /// In the order in which `help` lists them.
  static let verbs: [Verb] = [
    .initialize,
    .run,
    .do,
    .query,
    .import,
    .log,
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
  /// - Parameter features: Your own, which every verb then knows beside the standard ones.
  public static func main(features: [Feature] = []) -> Never {
    signal(SIGPIPE, SIG_IGN)
    MemoryFaults.report()
    let session = Session(features: Feature.standard + features)
    var status: ExitStatus
    do {
      defer { try? session.output.flush() }
      status = try run(Array(CommandLine.arguments.dropFirst()), in: session)
      try session.output.flush()
    } catch is ClosedPipe {
      status = .done
    } catch {
      status = ExitStatus(error)
      Terminal.complain(error)
    }
    session.close()
    exit(status.rawValue)
  }

  /// Options may stand before the verb, so a first pass has to guess which of them take a value.
  static func guess(_ words: [String], _ catalog: Catalog) -> Arguments {
    let switches = Set((Option.global + verbs.flatMap(\.options)).filter(\.isSwitch).map(\.name))
    let booleans = Set(catalog.messages.flatMap { $0.schema.fields }.filter(\.isBoolean).map(\.flag))
    return Arguments(words, switches: switches, booleans: booleans)
  }

  private static func run(_ words: [String], in session: Session) throws -> ExitStatus {
    try session.catalog.check()
    let guess = guess(words, session.catalog)

    if guess.has("version") {
      try session.output.line("tally \(version)")
      return .done
    }
    guard let name = guess.operands.first else {
      guard guess.has("help") else {
        throw UsageError("Name a verb, such as 'tally init --demo'. 'tally help' lists them.")
      }
      try session.output.line(Help.overview(session.catalog))
      return .done
    }
    guard let verb = verbs.first(where: { $0.name == name }) else {
      let hint =
        session.catalog.commands[name] != nil
        ? " Try 'tally do \(name)'."
        : session.catalog.queries[name] != nil
          ? " Try 'tally query \(name)'." : name.suggestion(among: verbs.map(\.name))
      throw UsageError("There is no verb \(name.quoted).\(hint)")
    }
    let message = try guess.operands.dropFirst().first.flatMap { try verb.message?($0, session.catalog) }
    if guess.has("help") {
      try session.output.line(message.map(Help.page) ?? Help.page(for: verb))
      return .done
    }
    let call = try Call(words, verb: verb, message: message)
    session.path = try call.value("store") ?? session.path
    session.isLasting = verb.name == Verb.run.name || call.has("watch") || call.has("follow")
    return try verb.run(call, session)
  }
}

enum ExitStatus: Int32 {
  case done = 0
  case refused = 1
  case wrongCall = 2
  case storeFailed = 3
  /// What a shell reports for a process that a closed pipe has ended.
  case cutShort = 141

  init(_ error: any Error) {
    switch error {
    case let refusal as Refusal: self = refusal.code == .unavailable ? .storeFailed : .refused
    case let failure as StoreError: self = failure.kind == .exists ? .refused : .storeFailed
    case is UsageError: self = .wrongCall
    default: self = .storeFailed
    }
  }
}

/// A call that is wrong, whatever the store holds.
struct UsageError: Error, CustomStringConvertible {
  let description: String

  init(_ description: String) { self.description = description }

  /// Runs `body`, and takes a refusal in it for a fault of the call.
  static func blaming<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal where refusal.code == .invalid {
      throw UsageError(refusal.message)
    }
  }
}
