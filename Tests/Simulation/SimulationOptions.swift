import Tallybook

package struct SimulationOptions {
  package var stepsPerRound = 150
  package var fault = PlantedFault.none
  /// Is told each command with its reply, and each upheaval.
  package var trace: ((String) -> Void)?

  package init() {}
}

/// A way to make the store seem broken, which shows that the simulation would notice.
package enum PlantedFault: CaseIterable, Sendable {
  case none
  /// A batch is acknowledged, but never written.
  case lostCommands
  /// Ids are dropped on the way, so a retry counts twice.
  case doubledCommands
  /// A restore is not told of later erasures.
  case forgottenErasures
  /// A reader beside the writer keeps giving its first answers.
  case staleAnswers

  func replies(to lines: [JSON], in store: Store, at position: Int, from perform: Perform) throws -> [Reply] {
    switch self {
    case .lostCommands where position > 50: try store.dryRun { store.catalog.replies(to: lines, from: $0) }
    case .doubledCommands: store.catalog.replies(to: lines.map { $0.with("id", .null) }, from: perform)
    default: store.catalog.replies(to: lines, from: perform)
    }
  }
}

/// What one history or several have done.
package struct SimulationTally: Sendable {
  /// All that were sent: accepted, refused or repeated.
  package var commands = 0
  /// By name.
  package var accepted: [String: Int] = [:]
  package var retries = 0
  /// Reads by another thread that fell between two commands of a batch.
  package var concurrentReads = 0
  package var erasures = 0
  package var upheavals: [Upheaval: Int] = [:]

  package init() {}

  package mutating func add(_ other: SimulationTally) {
    commands += other.commands
    accepted.merge(other.accepted, uniquingKeysWith: +)
    retries += other.retries
    concurrentReads += other.concurrentReads
    erasures += other.erasures
    upheavals.merge(other.upheavals, uniquingKeysWith: +)
  }
}
