extension Book {
  /// Hands notifications to `push`, in order and at least once each, through the subscription `push`.
  ///
  /// A notification is not pushed if it has been read or retracted, is over a day old, or falls in its user's
  /// quiet hours.
  ///
  /// - Parameters:
  ///   - policy: How long to run, and how to retry.
  ///   - push: Pushes to one user. Throw only where a retry can help, since later pushes wait.
  /// - Throws: What `subscribe` throws.
  public func deliverPushes(policy: DeliveryPolicy = .continuous, _ push: (PushMessage) async throws -> Void)
    async throws
  {
    try await deliverPushes(as: "push", inBatchesOf: 1, policy: policy) { try await push($0[0]) }
  }

  /// Delivers pushes through a named subscription, in batches of up to `size` users of an announcement's
  /// audience.
  package func deliverPushes(
    as name: String, inBatchesOf size: Int, policy: DeliveryPolicy = .continuous,
    _ push: ([PushMessage]) async throws -> Void
  ) async throws {
    try store.catalog.require(.notifications)
    // A retry resumes within an announcement's audience, instead of starting again with the first user.
    var reached: (position: Int, next: PageCursor?) = (0, nil)
    try await subscribe(name, to: PushMessage.sources, policy: policy) { recorded in
      guard store.clock() < recorded.recordedAt.adding(days: 1) else { return }
      if reached.position != recorded.position { reached = (recorded.position, nil) }
      repeat {
        try Task.checkCancellation()
        let (batch, next) = try store.read(as: Envelope(.operator)) { context in
          var (batch, next) = ([PushMessage](), reached.next)
          for _ in 0..<size {
            let step = try context.push(of: recorded, after: next)
            if let message = step.0 { batch.append(message) }
            next = step.1
            if next == nil { break }
          }
          return (batch, next)
        }
        if !batch.isEmpty { try await push(batch) }
        reached.next = next
      } while reached.next != nil
    }
  }
}
