import TallybookCore

/// The error that a `TestBook` throws when an expectation fails. Any test framework prints it.
public struct UnmetExpectation: Error, CustomStringConvertible {
  /// What was expected, and what happened.
  public let description: String
}

/// Given, when, then.
extension TestBook {
  /// Puts events of your own features into the log, as if a command had emitted them.
  public func given(_ events: any CodableEvent...) throws {
    try send(Given(events: events), as: .operator)
  }

  /// Sends a command, and throws unless it emits just these events, in this order.
  @discardableResult
  public func expect<Command: BookCommand>(
    _ command: Command, as caller: Caller, emits expected: any BookEvent...
  ) throws -> Command.Result {
    let start = try store.position
    let result = try send(command, as: caller)
    let emitted = try store.events.recorded(after: start).map { try Self.line(for: $0.event) }
    let wanted = try expected.map { try Self.line(for: $0) }
    guard emitted != wanted else { return result }
    let missing = wanted.map { (emitted.contains($0) ? "    " : "  - ") + $0 }
    let extra = emitted.map { (wanted.contains($0) ? "    " : "  + ") + $0 }
    throw UnmetExpectation(
      description: (["\(Command.self) was to emit:"] + missing + ["It emitted:"] + extra).joined(
        separator: "\n"))
  }

  /// Sends a command, and throws unless it is refused for this `reason`.
  public func expect(_ command: some BookCommand, as caller: Caller, isRefusedFor reason: String) throws {
    let wanted = "\(type(of: command)) was to be refused for \(reason)"
    do { try send(command, as: caller) } catch let refusal as Refusal {
      guard refusal.reason != reason else { return }
      throw UnmetExpectation(description: "\(wanted), but got: \(refusal)")
    }
    throw UnmetExpectation(description: "\(wanted), but was accepted.")
  }

  /// Verifies the log, folds it afresh, and throws where the result differs from the live projections.
  ///
  /// Call it after erasing a user: it finds a fold that leaves something personal behind.
  public func audit() throws {
    try store.audit.verify()
    let differences = try store.audit.replay()
    guard !differences.isEmpty else { return }
    throw UnmetExpectation(description: differences.map(\.description).joined(separator: "\n"))
  }

  private static func line(for event: any BookEvent) throws -> String {
    "\(type(of: event).messageCodec.schema.name) \(try event.fieldsAsJSON())"
  }
}

extension Feature {
  package static let givens = Feature("givens", commands: [Given.self])
}

package struct Given: CodableCommand {
  /// The events are handed over in memory.
  private enum CodingKeys: CodingKey {}

  package static let name = "given"
  package static let access = Access.operator

  private var events: [any CodableEvent] = []

  package init(events: [any CodableEvent]) { self.events = events }

  package func decide(in context: DecisionContext) throws { for event in events { try context.emit(event) } }
}
