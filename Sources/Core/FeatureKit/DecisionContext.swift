/// Collects the events of the command that is being decided, and supplies its random numbers.
package protocol EventSink: EventArchive {
  /// Adds the event to the command's events, and folds it.
  func record<Event>(_ event: Event, _ plan: TypedEventPlan<Event>, at time: Timestamp) throws
  /// Runs `body`, and rolls back its events if it throws.
  func withSavepoint(_ body: () throws -> (any SchemaValue)?) throws -> (any SchemaValue)?
  var random: RandomPool { get set }
  /// If `work` throws, rolls back its events and records the failure. Throws only if the store fails.
  func runDueWork(of feature: String, _ work: () throws -> Void) throws
}

/// The context in which a command is decided. A command changes the book only by emitting events.
public final class DecisionContext: Context {
  /// The outcome of the command's `preparation`.
  package let prepared: (any Sendable)?
  /// The book's clock time, even if the command gives another time in `at`. Use it for deadlines.
  public let recordedAt: Timestamp
  private let sink: any EventSink
  /// How deeply this command is nested in calls of `send`.
  private var depth = 0

  private static let depthLimit = 8

  package init(
    _ caller: Caller, now: Timestamp, zone: Zone?, recordedAt: Timestamp, prepared: (any Sendable)?,
    views: ViewState,
    sink: some EventSink
  ) {
    self.prepared = prepared
    self.recordedAt = recordedAt
    self.sink = sink
    super.init(caller, now: now, zone: zone, views: views, archive: sink)
  }

  /// Records an event. The event is folded at once, so the rest of the decision sees it. If the decision
  /// later throws, all of the command's events are rolled back.
  public func emit(_ event: some BookEvent) throws {
    guard let plan = views.catalog.plan(for: type(of: event)) else { throw Refusal.unlisted(type(of: event)) }
    if plan.isErasure, let user = (event as? UserErased)?.user {
      liftWorkLimit()
      for feature in views.catalog.features { try feature.beforeErasure?(user, self) }
    }
    try sink.record(event, plan, at: now)
  }

  /// Sends another command, from any feature, as a part of this decision.
  ///
  /// The nested command's fields, access and guards are checked as usual, and the rest of the decision sees
  /// its events. Those events commit atomically with this command's events, and the log names this command's
  /// caller as their sender. A refused command leaves no trace, so the decision may catch the refusal and go
  /// on.
  ///
  /// - Parameters:
  ///   - command: What to do. It cannot be a command that has work to do outside the lock, such as hashing a
  ///     password.
  ///   - caller: Whose rights the command has: `context.caller`, or `.operator` for what your feature does of
  ///     its own accord.
  /// - Returns: Its result.
  /// - Throws: Its `Refusal`.
  @discardableResult
  public func send<Command: BookCommand>(_ command: Command, as caller: Caller) throws -> Command.Result {
    let plan = try views.catalog.plan(of: command)
    guard case .command(let bound) = try ByteWriter.withScratch({ try plan.bind(command, writing: &$0) })
    else { throw Refusal.unlisted(Command.self) }
    guard bound.preparation == nil else {
      throw Refusal.invalid(
        "needs_preparation",
        "\(plan.schema.name) has work to do outside the lock, so no decision can send it. Use send(together:)."
      )
    }
    guard depth < Self.depthLimit else {
      throw Refusal.tooLarge(
        "too_deep",
        "Commands may send each other \(Self.depthLimit) deep, and \(plan.schema.name) is past that.")
    }
    let inner = DecisionContext(
      caller, now: now, zone: requestedZone, recordedAt: recordedAt, prepared: nil, views: views, sink: sink)
    inner.depth = depth + 1
    try plan.checkAccess(in: inner)
    let outcome: any Sendable = try sink.withSavepoint { try bound.decide(inner) }?.unwrapped ?? ()
    guard let result = outcome as? Command.Result else {
      throw Refusal(.unavailable, reason: "failed", message: "\(Command.self) gave a result of another type.")
    }
    return result
  }

  /// Lets the rest of this command read and write any number of rows.
  ///
  /// A member's command is otherwise refused as `too_large` past 250,000 rows or 32 MiB. Call this where a
  /// refusal would be wrong, as in a command that removes what many earlier commands have added. Other
  /// commands wait while this command runs.
  public func liftWorkLimit() { views.transaction.meter.lift() }

  /// A new id. It is a ULID, so that new rows are stored next to each other.
  public func newID<ID: BookID>() -> ID {
    let alphabet: StaticString = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
    let random = sink.random.take(SIMD16<UInt8>.self)
    let text = String(unsafeUninitializedCapacity: 26) { text in
      for place in 0..<26 {
        let digit = place < 10 ? recordedAt.milliseconds >> (45 - 5 * place) : Int(random[place - 10])
        text[place] = alphabet.utf8Start[digit & 31]
      }
      return 26
    }
    return ID(text)
  }

  func runDueWork(of feature: String, _ work: () throws -> Void) throws {
    try sink.runDueWork(of: feature, work)
  }

  /// Bytes that nobody can predict.
  package func randomBytes(_ count: Int) -> [UInt8] {
    ByteWriter.collect { sink.random.take(count, into: &$0) }
  }
}
