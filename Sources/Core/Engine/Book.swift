import Foundation
import Synchronization

/// A community's log and the projections of it: send it commands, and ask it queries.
///
/// Any number of tasks, threads and processes may use one store at once.
public final class Book: Sendable {
  package let store: Store
  package let liveQueryHub: LiveQueryHub
  package let purger: Purger?
  package let hooks: BookHooks
  private let isClosed = Atomic(false)

  private static let closed = Refusal(.unavailable, reason: "closed", message: "The book is closed.")

  /// The store's views should already be prepared. If they are lost later, a request waits at most 5 seconds
  /// for their rebuild.
  package init(
    _ store: Store, purger: Purger? = nil, hooks: BookHooks = BookHooks(),
    liveQueryTurn: Duration = .milliseconds(25)
  ) {
    self.store = store
    self.purger = purger
    self.hooks = hooks
    liveQueryHub = LiveQueryHub(store.queries, notifier: store.locks.notifier, turn: liveQueryTurn)
    store.views.setRecoveryTimeout(.seconds(5))
    store.views.beginServing()
    store.follower?.start()
    purger?.start()
  }

  deinit {
    guard !isClosed.load(ordering: .relaxed) else { return }
    DispatchQueue(label: "tallybook.close").async { [store, purger] in store.close(after: purger) }
  }

  /// Sends a command, and returns once it is on the disk. Concurrent sends share a commit.
  /// A send whose task is cancelled may still commit.
  ///
  /// - Parameters:
  ///   - command: What to do.
  ///   - caller: Who does it.
  ///   - id: The idempotency key. The same command with the same id gives the first result and writes nothing.
  ///   - time: When it happened; by default now.
  ///   - zone: The zone for its local day and hour; by default the home zone of the user concerned.
  /// - Returns: The command's result and its place in the log.
  /// - Throws: A `Refusal`.
  @discardableResult
  public func send<Command: BookCommand>(
    _ command: Command, as caller: Caller, id: String? = nil, at time: Timestamp? = nil, zone: Zone? = nil
  ) async throws -> CommandReceipt<Command.Result> {
    let outcome = try await hooks.timing("command", Command.messageCodec.schema.name) {
      try await submit(prepared(command, Envelope(caller, id: id, at: time, zone: zone))).get()
    }
    return CommandReceipt(outcome, result: try outcome.typed())
  }

  /// Sends several commands that commit atomically. Each command sees the events of the commands before it.
  ///
  /// - Parameters:
  ///   - commands: Each with its caller: `(LogWorkout(…), as: .user(ada))`.
  ///   - id: The idempotency key for all the commands, scoped to the first command's caller.
  /// - Returns: Their results in order, and the position of the last.
  /// - Throws: The `Refusal` of the first command that is refused.
  @discardableResult
  public func send<each Command: BookCommand>(
    together commands: repeat (each Command, as: Caller), id: String? = nil
  ) async throws -> CommandReceipt<(repeat (each Command).Result)> {
    var list: [(any BookCommand, as: Caller)] = []
    for (command, caller) in repeat each commands { list.append((command, caller)) }
    let outcome = try await outcome(of: list, id: id)
    var parts = outcome.parts[...]
    return CommandReceipt(outcome, result: (repeat try parts.removeFirst().typed((each Command).Result.self)))
  }

  /// Sends a list of commands that commit atomically, and returns their results in order.
  @discardableResult
  public func send(together commands: [(any BookCommand, as: Caller)], id: String? = nil) async throws
    -> CommandReceipt<[any Sendable]>
  {
    let outcome = try await outcome(of: commands, id: id)
    return CommandReceipt(outcome, result: outcome.parts.map { $0.result?.unwrapped ?? () })
  }

  /// Answers a query at one position, which is at or after every command acknowledged so far.
  ///
  /// - Parameters:
  ///   - query: What to ask.
  ///   - caller: Who asks.
  ///   - time: The query's "now"; by default the clock.
  ///   - zone: The zone for its "today"; by default the home zone of the user concerned.
  /// - Returns: The answer.
  /// - Throws: A `Refusal`.
  public func query<Query: BookQuery>(
    _ query: Query, as caller: Caller, at time: Timestamp? = nil, zone: Zone? = nil
  ) throws -> Query.Result {
    try hooks.timing("query", Query.messageCodec.schema.name) {
      try store.queries.answer([validated(query, Envelope(caller, at: time, zone: zone))])[0].get().typed()
    }
  }

  /// Lets `body` ask several queries, and read projections, all at one position.
  ///
  /// Keep `body` short: while it runs, the store cannot reuse the pages that it sees. If the views turn out
  /// to be damaged, they are rebuilt and `body` runs a second time.
  public func read<Result>(
    as caller: Caller, at time: Timestamp? = nil, zone: Zone? = nil, _ body: (Context) throws -> Result
  ) throws -> Result {
    try store.read(as: Envelope(caller, at: time, zone: zone), body)
  }

  /// Sends `tick` repeatedly, until its task is cancelled or the book is closed. Ticks complete pomodoros,
  /// expire questions and send reminders. Any number of processes may run the clock. In a shared book, one
  /// node at a time sends the ticks, and another node takes over when that node stops.
  ///
  /// A tick that finds nothing due writes nothing. A failed tick does not stop the clock. A feature whose
  /// `due` fails delays no other feature, and is named in the log and in `tally status`.
  public func runClock(every interval: Duration = .seconds(1)) async {
    let lease = store.node?.lease("clock")
    var lastFailure: Refusal?
    repeat {
      do {
        if store.node?.isClosed == true { break }
        if try await lease?.claim() != false { try await send(Tick(), as: .operator) }
        lastFailure = nil
      } catch {
        let failure = Refusal(error)
        if failure == Self.closed { break }
        if failure != lastFailure { store.warn("The clock's tick failed: \(failure)") }
        lastFailure = failure
      }
    } while (try? await Task.sleep(for: interval)) != nil
    await lease?.release()
  }

  /// Finishes the sends in progress, refuses later sends, ends each `observe`, finishes a pending purge, and
  /// flushes the views. If you never close the book, no acknowledged command is lost, but opening it after a
  /// restart may take longer.
  public func close() async { try? await offPool { self.closeAndWait() } }

  package func closeAndWait() {
    liveQueryHub.close()
    isClosed.store(true, ordering: .relaxed)
    store.close(after: purger)
  }

  /// Throws once `close` has been called.
  package func checkIsOpen() throws { if isClosed.load(ordering: .relaxed) { throw Self.closed } }

  /// Sends a command that is already validated and needs no preparation.
  package func submit(_ request: Request) async -> Reply { await submit([request])[0] }

  /// Sends one caller's prepared commands in order, in as few commits as possible.
  package func submit(_ requests: [Request]) async -> [Reply] {
    guard !isClosed.load(ordering: .relaxed) else { return requests.map { _ in .failure(Self.closed) } }
    return await withCheckedContinuation { continuation in
      let owner = Submission.Owner.caller(requests.first?.envelope.caller ?? .anonymous)
      store.committer.submit(
        Submission(requests, from: owner, client: .current) { continuation.resume(returning: $0) })
    }
  }

  /// The command with its slow work done, such as hashing a password. It blocks.
  package func prepared(_ request: Request) throws -> Request {
    var request = request
    do { try store.queries.prepare(&request) } catch {
      throw store.queries.reworded(Refusal(error), for: request.envelope.caller)
    }
    return request
  }

  private func outcome(of commands: [(any BookCommand, as: Caller)], id: String?) async throws -> Outcome {
    var parts: [Request] = []
    for (command, caller) in commands { parts.append(try await prepared(command, Envelope(caller, id: id))) }
    return try await hooks.timing("command", "together") {
      try await submit(Request(together: parts, id: id)).get()
    }
  }

  private func prepared(_ command: any Sendable, _ envelope: Envelope) async throws -> Request {
    let request = try validated(command, envelope)
    guard request.preparation != nil else { return request }
    return try await offPool { try self.prepared(request) }
  }

  func validated(_ message: any Sendable, _ envelope: Envelope) throws -> Request {
    do { return try store.catalog.request(message, envelope) } catch {
      throw store.queries.reworded(Refusal(error), for: envelope.caller)
    }
  }
}

/// Runs blocking work outside Swift's cooperative pool. A serial queue borrows an idle thread, or gets a new one.
package func offPool<Result: Sendable>(_ work: @escaping @Sendable () throws -> Result) async throws -> Result
{
  try await withCheckedThrowingContinuation { continuation in
    DispatchQueue(label: "tallybook.work").async { continuation.resume(with: Swift.Result(catching: work)) }
  }
}
