/// One run of a subscription. It pulls a batch at a time from the log, so a slow handler costs no memory, and
/// catching up and following are the same loop.
struct Delivery {
  /// The pause after a batch without matching events, so that a busy log does not keep the subscription busy.
  private static let rest = Duration.milliseconds(20)

  private let subscription: Subscription
  private let types: Set<String>?
  private let notifier: CommitNotifier
  private let clock: Store.Clock
  private let warn: Store.Warning
  /// Listen before the first read, so that no commit is missed between a read and the wait.
  private let listener: CommitNotifier.Listener
  private var cursor: SubscriptionCursor
  private var saved: (cursor: SubscriptionCursor, at: ContinuousClock.Instant)

  init(
    _ subscription: Subscription, of types: Set<String>?, notifier: CommitNotifier,
    clock: @escaping Store.Clock,
    warn: @escaping Store.Warning
  )
    async throws
  {
    self.subscription = subscription
    self.types = types
    self.notifier = notifier
    self.clock = clock
    self.warn = warn
    listener = notifier.listen()
    cursor = try await offPool { try subscription.load() }
    saved = (cursor, .now)
  }

  mutating func run(_ policy: DeliveryPolicy, _ handler: (RecordedEvent) async throws -> Void) async throws {
    while !Task.isCancelled {
      try subscription.checkIsHeld()
      let start = cursor.position
      if let error = try await deliverBatch(to: handler) {
        guard !Task.isCancelled else { break }
        guard let delay = policy.delay(afterAttempts: cursor.failure?.attempts ?? 1) else { throw error }
        if let failure = cursor.failure, failure.attempts == 1 {
          warn(
            "Subscription '\(subscription.name)' fails at position \(failure.position) with \(failure.error), "
              + "and keeps trying.")
        }
        try await Task.sleep(for: delay)
      } else if cursor.position == start {
        guard policy.delays != nil else { return try await save() }
        try await waitForCommit()
      }
    }
    try await save()
    throw CancellationError()
  }

  /// Returns the handler's error, if the handler threw. A retry reads the event again, and so sees any later
  /// erasure.
  private mutating func deliverBatch(to handler: (RecordedEvent) async throws -> Void) async throws -> (
    any Error
  )? {
    let start = cursor.position
    let batch = try await offPool { [subscription, cursor, types] in
      try subscription.read(after: cursor, types: types)
    }
    for event in batch.events {
      try subscription.checkIsHeld()
      do {
        try Task.checkCancellation()
        try await handler(event)
      } catch {
        try await advance(to: event.position - 1)
        if !Task.isCancelled { note(error, at: event.position) }
        try await save()
        return error
      }
    }
    try await advance(to: batch.end)
    // Skipping other types' events a second time is harmless, so the cursor is not flushed for every commit.
    if !batch.events.isEmpty || saved.at.duration(to: .now) >= .seconds(1) { try await save() }
    if batch.events.isEmpty, batch.end > start, batch.end - start < 4096 {
      try? await Task.sleep(for: Self.rest)
    }
    return nil
  }

  private mutating func advance(to position: Int) async throws {
    guard position > cursor.position else { return }
    cursor = try await offPool { [subscription] in try subscription.cursor(at: position) }
  }

  private mutating func note(_ error: any Error, at position: Int) {
    cursor.failure = SubscriptionCursor.Failure(
      position: position, attempts: (cursor.failure?.attempts ?? 0) + 1,
      since: cursor.failure?.since ?? clock(), error: "\(type(of: error))")
  }

  private mutating func save() async throws {
    guard cursor != saved.cursor else { return }
    try await offPool { [subscription, cursor] in try subscription.save(cursor) }
    saved = (cursor, .now)
  }

  private func waitForCommit() async throws {
    try await withTaskCancellationHandler {
      try await offPool { [listener] in listener.wait() }
    } onCancel: { [notifier] in
      notifier.notify()
    }
  }
}
