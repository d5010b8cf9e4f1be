/// How long a subscription runs, and what it does when its handler throws.
public struct DeliveryPolicy: Sendable {
  /// Nil if a failure ends the run.
  let delays: ClosedRange<Duration>?

  /// Runs until its task is cancelled. A failed event is tried again after 1 second, and then after twice as long
  /// each time, up to 5 minutes.
  public static let continuous = continuous(retryingAfter: .seconds(1)...Duration.seconds(300))

  /// Returns once it has caught up with the log, or throws the handler's first error: for a scheduled job.
  public static let once = DeliveryPolicy(delays: nil)

  /// Like `continuous`, but with your own first and longest retry delays.
  public static func continuous(retryingAfter delays: ClosedRange<Duration>) -> DeliveryPolicy {
    DeliveryPolicy(delays: delays)
  }

  package func delay(afterAttempts attempts: Int) -> Duration? { delays?.delay(afterFailures: attempts) }
}

extension Book {
  /// Delivers the log's events to `handler`, in order and at least once each, and saves its position on the
  /// disk. A new subscription starts at the first event, and a rebuild does not move its position.
  ///
  /// Only one caller at a time, across all processes and nodes, runs a subscription of a given name. The
  /// other callers wait, and take over when that caller stops.
  ///
  /// - Parameters:
  ///   - name: The subscription, spelled like an id.
  ///   - types: The events to hand over, such as `[PostPublished.self]`; by default all.
  ///   - policy: How long to run, and how to retry.
  ///   - handler: Takes one event. If it throws, nothing later is handed over, and the failure shows in the
  ///     log and in `tally status`.
  /// - Throws: A `StoreError`; `CancellationError` when its task is cancelled; with `.once`, the handler's error.
  public func subscribe(
    _ name: String, to types: [any BookEvent.Type]? = nil, policy: DeliveryPolicy = .continuous,
    handler: (RecordedEvent) async throws -> Void
  ) async throws {
    let names = try types.map { Set(try $0.flatMap(store.catalog.storedNames)) }
    let subscription = try subscription(named: name)
    // A node waits out the loss of its database, and then competes for the subscription again.
    let isPatient = store.node != nil && policy.delays != nil
    while true {
      do {
        let hasRun = try await subscription.ifFree {
          var delivery = try await Delivery(
            subscription, of: names, notifier: store.locks.notifier, clock: store.clock, warn: store.warn)
          try await delivery.run(policy, handler)
        }
        if hasRun { return }
      } catch let error as StoreError where isPatient && error.kind == .unavailable {}
      try await Task.sleep(for: .milliseconds(200))
    }
  }

  /// Moves a subscription's cursor. Use this to start a subscription at the present, to skip an event that
  /// its handler can never process, or to deliver events again.
  ///
  /// - Parameters:
  ///   - name: The subscription, which must not be running.
  ///   - position: The last position that counts as handled; by default the end of the log.
  /// - Throws: A `Refusal` or a `StoreError`.
  public func moveSubscription(_ name: String, to position: Int? = nil) async throws {
    try await withIdleSubscription(name) { [store] subscription in
      try subscription.save(subscription.cursor(at: position ?? store.log.read { try $0.head.position }))
    }
  }

  /// Forgets a subscription, which must not be running.
  public func removeSubscription(_ name: String) async throws {
    try await withIdleSubscription(name) { try $0.save(nil) }
  }

  private func subscription(named name: String) throws -> Subscription {
    try Subscription(name, cursors: store.cursors, events: store.events, queries: store.queries)
  }

  private func withIdleSubscription(_ name: String, _ body: @escaping @Sendable (Subscription) throws -> Void)
    async throws
  {
    let subscription = try subscription(named: name)
    let wasIdle = try await subscription.ifFree {
      try await offPool { [store] in
        try store.node?.follow()
        try body(subscription)
      }
    }
    guard wasIdle else {
      throw Refusal.conflict("subscription_running", "Subscription '\(name)' is running. Stop it first.")
    }
  }
}
