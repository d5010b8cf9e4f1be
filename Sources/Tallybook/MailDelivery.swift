extension Book {
  /// Hands the outbox's mail to `send`, oldest first and at least once each, through the subscription `mail`.
  ///
  /// A mail leaves the outbox once `send` returns. A mail whose token has expired is dropped without being
  /// sent.
  ///
  /// - Parameters:
  ///   - policy: How long to run, and how to retry.
  ///   - send: Sends one mail. If it throws, that mail is tried again later, and other mail goes on meanwhile.
  /// - Throws: What `subscribe` throws.
  public func deliverMail(policy: DeliveryPolicy = .continuous, _ send: (OutgoingMail) async throws -> Void)
    async throws
  {
    try store.catalog.require(.accounts)
    var schedule = MailSchedule(policy)
    // Mail that was sent while the store could not record the delivery, as on a full disk.
    var unmarked: Set<MailID> = []
    // The event only triggers delivery. The outbox lists the unsent mail, so even a lost cursor sends nothing twice.
    try await subscribe("mail", to: [MailQueued.self, MailSkipped.self], policy: schedule.wakingPolicy) { _ in
      while let (position, mail) = try store.read(as: Envelope(.operator), { try schedule.next(in: $0) }) {
        try Task.checkCancellation()
        do {
          if store.clock() < mail.expires, !unmarked.contains(mail.mail) { try await send(mail) }
          unmarked.insert(mail.mail)
          try await markDelivered(mail.mail)
          unmarked.remove(mail.mail)
          schedule.noteSent(position)
        } catch {
          schedule.postpone(position, after: error)
        }
      }
      // Mark skipped mail as delivered too, or the log's position would reveal whether a reset was mailed.
      while let skipped = try store.read(as: Envelope(.operator), { try $0.skippedMail }) {
        try Task.checkCancellation()
        try await markDelivered(skipped)
      }
      // Throwing makes the failure show in `tally status`, and makes the subscription call this handler
      // again.
      if let failure = schedule.failure { throw failure }
    }
  }

  private func markDelivered(_ mail: MailID) async throws {
    do {
      try await send(MarkMailDelivered(mail: mail), as: .operator)
    } catch let refusal as Refusal where refusal.code == .notFound {
      // The mail has left the outbox meanwhile, for example because its user was erased.
    }
  }
}

extension MailFolders {
  /// Writes a mail as `ID.eml` in a registered folder, unless its user has been erased.
  package func write(_ queued: MailQueued, to folder: Folder, as text: (OutgoingMail) -> String) throws {
    try write(queued.mail.rawValue, to: folder) { try $0.outgoing(queued).map { ($0.user, text($0)) } }
  }
}
