import TallybookLog

/// Commands that share a commit. Each is decided against the views, which hold the events of those before it.
final class CommitGroup {
  let views: ViewState
  let batch: LogBatch
  let records: Records
  let clock: Timestamp
  let recordedAt: Timestamp
  @exclusivity(unchecked) var random = RandomPool()

  private let keys: KeyRing
  private let drafts: EventDrafts
  @exclusivity(unchecked) private var resultBuffer = ByteWriter()

  init(views: ViewState, store: Store, batch: LogBatch, keys: KeyRing) {
    self.views = views
    self.keys = keys
    clock = store.clock()
    self.batch = batch
    records = Records(log: store.log, batch: batch)
    recordedAt = max(clock, batch.base.recordedAt)
    drafts = EventDrafts(keys: keys, barred: store.inheritedErasures)
  }

  /// Runs requests from the front, and ends early if they take too much memory.
  func run(_ requests: ArraySlice<Request>) throws -> [Reply] {
    var replies: [Reply] = []
    replies.reserveCapacity(requests.count)
    for index in requests.indices {
      if index + 3 < requests.endIndex { requests[index + 3].prefetch() }
      let later = index + 2 < requests.endIndex ? index + 2 : nil
      views.transaction.begin(requests[index].errand, expecting: later.flatMap { requests[$0].errand })
      if let later, let id = requests[later].envelope.commandID {
        views.roster.expectClaim(id, from: requests[later].envelope.sender)
      }
      replies.append(
        try run(requests[index]).mapError {
          Context(requests[index].envelope, clock: clock, views: views, records: records).reworded($0)
        })
      if batch.size + views.transaction.pendingSize > 2 * Backlog.sizeLimit { break }
    }
    return replies
  }

  /// Throws only if the store fails, which ends the whole group.
  func run(_ request: Request) throws -> Reply {
    do {
      switch request.body {
      case .query(let query):
        try request.envelope.checkTime(clock: clock)
        let context = Context(request.envelope, clock: clock, views: views, records: records)
        return .success(try query.outcome(in: context, at: batch.position))
      case .command(let command, let content):
        return .success(try views.transaction.attempt { try decide(command, content, request) })
      case .together(let parts):
        return .success(
          try views.transaction.attempt {
            try batch.attempt { try keys.attempt { try run(together: parts) } }
          })
      }
    } catch  where !(error is StoreError) {
      return .failure(Refusal(error))
    }
  }

  func emit<Event: Foldable>(_ event: Event, in context: DecisionContext) throws {
    let plan = views.catalog.plan(for: Event.self)
    try drafts.add(event, plan, roster: &views.roster)
    let stamp = Stamp(
      position: batch.position + drafts.count, at: context.now, recordedAt: recordedAt, isBlank: false)
    try plan.fold(event, stamp, into: views)
  }

  private func run(together parts: [Request]) throws -> Outcome {
    var outcomes: [Outcome] = []
    for part in parts {
      outcomes.append(try run(part).get())
      guard outcomes.last?.isDuplicate == outcomes[0].isDuplicate else {
        throw Refusal.idReused(parts[0].envelope.id ?? "")
      }
    }
    return Outcome(
      position: outcomes.last?.position ?? batch.position, isDuplicate: outcomes.first?.isDuplicate == true,
      events: outcomes.reduce(0) { $0 + $1.events }, result: nil, parts: outcomes)
  }

  private func decide<Command: Decidable>(_ command: Command, _ content: [UInt8], _ request: Request) throws
    -> Outcome
  {
    let (id, sender) = (request.envelope.commandID, request.envelope.sender)
    let context = DecisionContext(request, in: self)
    if let slot = try request.envelope.caller.user.flatMap(views.roster.slot(of:)) { keys.expect(slot: slot) }
    // A repeat gets its first answer, even if the caller's rights or the clock have changed since.
    let receipt = try id.flatMap { try views.roster.receipt(for: $0, from: sender) }
    if let receipt,
      let first = try records.with(receipt, { try Command.repeating($0, content: content, keys: keys) })
    {
      return first
    }
    try Command.access.check(Command.schema.name, in: context)
    if let id, receipt != nil { throw Refusal.idReused(id.description) }
    try request.envelope.checkTime(clock: clock)

    drafts.begin()
    var isAccepted = false
    defer { if !isAccepted { drafts.abandon() } }
    let result = try Command.boxed(command.decide(in: context))
    let claim = try id.map { id in
      let slots = try drafts.firstSlots ?? command.slotsOfNamedUsers(request.envelope.caller, views.roster)
      return try Receipt.Claim(
        Command.schema.name, id: id, content: content, result: result, slots: slots, keys: keys,
        buffer: &resultBuffer)
    }
    if let claim {
      let address: RecordAddress =
        drafts.count > 0 ? .event(batch.position + drafts.count) : .receipt(batch.receiptCount + 1)
      try views.roster.claim(claim.id, from: sender, at: address)
    }
    isAccepted = true
    drafts.finish(into: batch, recordedAt: recordedAt, at: context.now, sender: sender, claim: claim)
    return Outcome(position: batch.position, isDuplicate: false, events: drafts.count, result: result)
  }
}

extension Answerable {
  func outcome(in context: Context, at position: Int) throws -> Outcome {
    try Self.access.check(Self.schema.name, in: context)
    return Outcome(position: position, isDuplicate: false, events: 0, result: try answer(in: context))
  }
}
