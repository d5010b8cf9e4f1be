import TallybookLog

/// Decides commands and adds their records to a batch. Each command sees the events of the earlier commands
/// in the views.
package final class Decider: EventSink {
  /// What decisions depend on besides the views.
  package struct Settings: Sendable {
    let clock: Store.Clock
    /// The ids of users who were erased in events that a restore left out. These ids cannot be used again.
    let barredUsers: Set<UserID>
  }

  /// A group ends once its records take this much memory, or the memtable is far past full.
  private static let groupSizeLimit = 64 << 20

  let views: ViewState
  @exclusivity(unchecked) private(set) var clock = Timestamp(milliseconds: 0)
  @exclusivity(unchecked) private(set) var recordedAt = Timestamp(milliseconds: 0)
  @exclusivity(unchecked) package var random = RandomPool()
  /// The failures of the ticks since this property was last cleared; nil if there was no tick.
  var dueFailures: [DueFailures.Failure]?

  private let log: Log
  private let settings: Settings
  private let changes: MemTable
  private let keys: KeyRing
  private let drafts: EventDrafts
  @exclusivity(unchecked) private var shapes: ShapeRecorder
  @exclusivity(unchecked) private var batch = LogBatch(after: LogHead())
  @exclusivity(unchecked) private var resultBuffer = ByteWriter()
  /// The user whom the log will record as the sender of the current command.
  @exclusivity(unchecked) private var actor: UserID?
  /// The request's remaining work budget. Commands sent together share one budget, since they run without a break.
  @exclusivity(unchecked) private var allowance = WorkMeter.limited

  /// - Parameter changes: The memtable that `views` changes.
  init(
    views: ViewState, changes: MemTable, log: Log, keys: KeyRing, settings: Settings,
    shapes: ShapeRecorder = ShapeRecorder()
  ) {
    self.shapes = shapes
    self.views = views
    self.changes = changes
    self.keys = keys
    self.settings = settings
    self.log = log
    drafts = EventDrafts(keys: keys, barred: settings.barredUsers)
  }

  var mustEndGroup: Bool {
    keys.hasRetired || batch.size > Self.groupSizeLimit
      || changes.size > 3 * ViewBuffer.sizeLimit / 2
  }

  /// Runs requests from the front, until the command limit, the deadline or `mustEndGroup` stops it.
  ///
  /// - Returns: Their replies, and how many of them were commands.
  /// - Throws: Only if the store fails, which ends the whole group.
  func run(
    _ requests: ArraySlice<Request>, commands limit: Int, until deadline: ContinuousClock.Instant,
    into batch: LogBatch
  ) throws -> ([Reply], Int) {
    begin(batch)
    var (replies, commands) = ([Reply](), 0)
    replies.reserveCapacity(min(requests.count, limit))
    for index in requests.indices {
      guard replies.isEmpty || ContinuousClock.now < deadline else { break }
      if requests[index].isCommand {
        guard commands < limit, replies.isEmpty || !mustEndGroup else { break }
        commands += 1
      }
      if index + 2 < requests.endIndex { requests[index + 2].prefetch() }
      allowance = .limited
      var reply = try run(requests[index])
      if case .failure(let refusal) = reply {
        reply = .failure(context(for: requests[index]).reworded(refusal))
      }
      replies.append(reply)
    }
    return (replies, commands)
  }

  /// Runs one request with its preparation, for a draft that will never be committed.
  package func rehearse(_ request: Request, into batch: LogBatch) -> Reply {
    begin(batch)
    allowance = .limited
    var request = request
    do {
      let context = context(for: request)
      try request.prepare(with: Lookup { try $0(context) })
      return try run(request)
    } catch {
      return .failure(Refusal(error))
    }
  }

  private func begin(_ batch: LogBatch) {
    self.batch = batch
    clock = settings.clock()
    // Ignore a small backward step of the clock, but not a time that is far ahead: keeping that time would
    // stop everything from expiring.
    func held(_ time: Timestamp) -> Timestamp { time.isFarAhead(of: clock) ? clock : max(time, clock) }
    recordedAt = max(held(recordedAt), held(batch.recordedAt))
    shapes.recordOverdue(in: batch, at: recordedAt)
  }

  private func context(for request: Request) -> Context {
    Context(request.envelope, clock: clock, views: views, archive: self)
  }

  /// Throws only if the store fails.
  private func run(_ request: Request, earlierEvents: Int = 0) throws -> Reply {
    do {
      switch request.body {
      case .query:
        return .success(try request.answer(in: views, at: batch.position, archive: self, clock: clock))
      case .command(let command, let content):
        return .success(
          try views.transaction.savepoint { try decide(command, content, request, earlierEvents) })
      case .together(let parts):
        return .success(try savepoint { try run(together: parts) })
      }
    } catch  where !(error is StoreError) {
      return .failure(Refusal(error))
    }
  }

  /// Runs `body`, and rolls back its rows, records and keys if it throws.
  private func savepoint(_ body: () throws -> Outcome) rethrows -> Outcome {
    let before = shapes
    do { return try views.transaction.savepoint { try batch.savepoint { try keys.savepoint(body) } } } catch {
      shapes = before
      throw error
    }
  }

  package func runDueWork(of feature: String, _ work: () throws -> Void) throws {
    var failures = dueFailures?.filter { $0.feature != feature } ?? []
    do { try views.transaction.savepoint { try drafts.savepoint(work) } } catch  where !(error is StoreError)
    {
      failures.append(.init(feature: feature, message: Refusal(error).message))
    }
    dueFailures = failures
  }

  package func record<Event>(_ event: Event, _ plan: TypedEventPlan<Event>, at time: Timestamp) throws {
    let size = drafts.size
    let stored = try drafts.add(event, plan, in: views)
    try views.transaction.meter.count(bytes: drafts.size - size)
    let stamp = Stamp(
      position: batch.position + drafts.count, at: time, recordedAt: recordedAt, isBlank: false)
    try views.core.index.add(IndexedEvent(plan, clear: drafts.lastClear, sender: self.actor), stamp)
    if let stored { return try stored.fold(stamp, into: views) }
    try plan.fold(event, stamp, into: views)
  }

  package func withSavepoint(_ body: () throws -> (any SchemaValue)?) throws -> (any SchemaValue)? {
    try views.transaction.savepoint { try drafts.savepoint(body) }
  }

  package func withEvent<Result>(at position: Int, _ body: (String, Int, Bytes) throws -> Result?) throws
    -> Result?
  {
    try withRecord(.event(position)) { try $0.event.flatMap { try body($0.type, $0.version, $0.clear) } }
  }

  /// Lends `body` a record of the log, or one that has been decided and is not yet durable.
  private func withRecord<Result>(_ address: RecordAddress, _ body: (LogRecord) throws -> Result) throws
    -> Result
  {
    try batch.withRecord(address, body) ?? log.read { try body($0.record(address)) }
  }

  private func run(together parts: [Request]) throws -> Outcome {
    var outcomes: [Outcome] = []
    let start = batch.position
    for part in parts {
      outcomes.append(try run(part, earlierEvents: batch.position - start).get())
      guard outcomes.last?.isDuplicate == outcomes[0].isDuplicate else {
        throw Refusal.idReused(parts[0].envelope.id ?? "")
      }
    }
    return Outcome(
      position: outcomes.last?.position ?? batch.position, isDuplicate: outcomes.first?.isDuplicate == true,
      events: outcomes.reduce(0) { $0 + $1.events }, result: nil, parts: outcomes)
  }

  private func decide(_ command: BoundCommand, _ content: [UInt8], _ request: Request, _ earlierEvents: Int)
    throws -> Outcome
  {
    let (plan, envelope) = (command.plan, request.envelope)
    let (id, sender) = (envelope.commandID, envelope.sender)
    let context = DecisionContext(
      envelope.caller, now: envelope.at ?? clock, zone: envelope.zone, recordedAt: recordedAt,
      prepared: request.prepared,
      views: views, sink: self)
    if let user = sender.user { views.transaction.prefetchRows(of: user, for: ObjectIdentifier(plan)) }
    // A repeated command gets its original result, even if the caller's rights or the clock have changed
    // since.
    let receipt = try id.flatMap { try views.core.receipt(for: $0, from: sender) }
    if let receipt,
      let first = try withRecord(receipt, { try plan.repeating($0, content: content, keys: keys) })
    {
      return first
    }
    try plan.checkAccess(in: context)
    if let id, receipt != nil { throw Refusal.idReused(id.description) }
    try envelope.checkTime(clock: clock)

    drafts.begin()
    self.actor = envelope.caller.user
    var isAccepted = false
    defer { if !isAccepted { drafts.abandon() } }
    let isLimited = envelope.caller != .operator && !plan.access.isTrusted
    let result = try isLimited ? decideWithinAllowance(command, in: context) : command.decide(context)
    let claim = try id.map { id in
      let slots =
        try drafts.firstSlots ?? plan.slotsOfUsers(namedIn: content, and: envelope.caller, views.core)
      return try Receipt.Claim(
        plan.schema.borrowedName, id: id, content: content, result: result, slots: slots, keys: keys,
        buffer: &resultBuffer)
    }
    if let claim {
      let address: RecordAddress =
        drafts.count > 0 ? .event(batch.position + drafts.count) : .receipt(batch.receiptCount + 1)
      try views.core.claim(claim.id, from: sender, at: address)
    }
    isAccepted = true
    shapes.recordShapes(of: drafts, in: batch, at: recordedAt)
    drafts.finish(
      into: batch, recordedAt: recordedAt, at: context.now, sender: sender, claim: claim,
      earlierEvents: earlierEvents)
    return Outcome(position: batch.position, isDuplicate: false, events: drafts.count, result: result)
  }

  private func decideWithinAllowance(_ command: BoundCommand, in context: DecisionContext) throws
    -> (any SchemaValue)?
  {
    let transaction = views.transaction
    transaction.meter = allowance
    defer { transaction.meter = .unlimited }
    let result = try command.decide(context)
    // Rethrows the work limit's refusal if a fold caught it, since that fold did less than a replay would.
    try transaction.meter.count(rows: 0)
    if transaction.meter.isLimited { allowance = transaction.meter }
    return result
  }
}
