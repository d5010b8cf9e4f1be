extension Book {
  /// Hands the outbox's mail to `send`, oldest first and at least once each, through the subscription `mail`.
  ///
  /// A mail leaves the outbox once `send` returns. One whose token has expired leaves it unsent.
  ///
  /// - Parameters:
  ///   - policy: How long to run, and how to retry.
  ///   - send: Sends one mail. Throw only where a retry can help, since later mail waits.
  /// - Throws: What `subscribe` throws.
  public func deliverMail(policy: DeliveryPolicy = .continuous, _ send: (OutgoingMail) async throws -> Void)
    async throws
  {
    // The event only wakes it. The outbox says what is left, so even a lost cursor sends nothing twice.
    try await subscribe("mail", to: [MailQueued.self, MailSkipped.self], policy: policy) { _ in
      while let mail = try query(OutboxQuery(limit: 1), as: .operator).items.first {
        try Task.checkCancellation()
        if store.clock() < mail.expires { try await send(mail) }
        try await markDelivered(mail.mail)
      }
      // Otherwise the log's position would tell whether a reset was mailed.
      while let skipped = try store.read(as: Envelope(.operator), { try $0.skippedMail }) {
        try Task.checkCancellation()
        try await markDelivered(skipped)
      }
    }
  }

  private func markDelivered(_ mail: MailID) async throws {
    do {
      try await send(MarkMailDelivered(mail: mail), as: .operator)
    } catch let refusal as Refusal where refusal.code == .notFound {
      // It left the outbox meanwhile, as when its user is erased.
    }
  }
}
