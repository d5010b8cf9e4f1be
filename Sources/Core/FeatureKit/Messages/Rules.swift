// What gives a message its behaviour. A `Codable` type conforms through `CodableCommand`, `CodableQuery` or
// `CodableEvent`, and a type that was generated from a schema may conform directly.

/// A command with its rule. Write your own as a ``CodableCommand``.
public protocol DecidableCommand: BookCommand {
  /// What an accepted command gives back.
  associatedtype Result

  /// Who may send it at all.
  static var access: Access { get }
  /// Whether an HTTP client may give the command's time in `at`, as a device does after being offline. The
  /// context's `now` is then the client's time, so use `recordedAt` for deadlines.
  static var acceptsClientTime: Bool { get }

  /// Checks the rules and emits the events.
  func decide(in context: DecisionContext) throws -> Result
}

/// A command with work that is too slow for the writer lock, such as hashing or a call to another service.
public protocol PreparedCommand: CodableCommand {
  /// The result of the slow work.
  associatedtype Prepared: Sendable

  /// Runs on a thread that may block, after the access check and before the lock is taken. `decide(in:)` gets the
  /// outcome from `context.prepared(by: self)`.
  ///
  /// The book may change between the two calls, so `decide(in:)` must confirm whatever it relies on. The
  /// preparation also runs for a command that turns out to be a repeat, so it should have no side effects.
  func prepare(with lookup: Lookup) throws -> Prepared
}

/// A query with the code that answers it. Write your own as a ``CodableQuery``.
public protocol AnswerableQuery: BookQuery {
  /// The answer.
  associatedtype Result

  /// Who may ask it at all.
  static var access: Access { get }

  /// Reads the answer from the projections.
  func answer(in context: Context) throws -> Result
}

/// An event that a feature can list. Write your own as a ``CodableEvent``.
public protocol FoldableEvent: BookEvent {
  /// The version of its type in the log.
  static var version: Int { get }
  /// The users in whose exports it appears.
  static var readers: EventReaders { get }
}

/// The users in whose exports an event appears. The operator sees every event in the log.
@nonexhaustive
public enum EventReaders: Sendable {
  /// Its sender, and every user that it names.
  case parties
  /// Its sender alone, as for a report about another user.
  case sender
  /// Only the users whose keys seal it.
  case owner
}

extension DecidableCommand {
  /// False by default, so the server's clock gives the command's time.
  public static var acceptsClientTime: Bool { false }
}

extension FoldableEvent {
  /// Its sender, and every user that it names.
  public static var readers: EventReaders { .parties }
}

extension DecisionContext {
  /// The outcome of `prepare(with:)` for the command that is being decided.
  public func prepared<Command: PreparedCommand>(by _: Command) throws -> Command.Prepared {
    guard let outcome = prepared as? PreparedOutcome<Command> else {
      throw Refusal(.unavailable, reason: "not_prepared", message: "\(Command.name) was not prepared.")
    }
    return outcome.value
  }
}

private struct PreparedOutcome<Command: PreparedCommand>: Sendable {
  let value: Command.Prepared
}

extension PreparedCommand {
  var slowWork: Preparation { { PreparedOutcome<Self>(value: try prepare(with: $0)) } }
}
