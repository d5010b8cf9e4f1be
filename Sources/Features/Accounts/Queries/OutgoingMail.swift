import TallybookFeatureKit

extension OutboxQuery {
  package static let access = Access.operator

  package func answer(in context: Context) throws -> ResultPage<OutgoingMail> {
    try page(of: context.outbox.queue, in: .all, total: context.outbox.count) { try context.outgoing($1) }
  }
}

extension Context {
  /// The mail that an event queued. Nil once its user is erased.
  package func outgoing(_ queued: MailQueued) throws -> OutgoingMail? {
    try userExists(queued.user) ? outgoing(Outbox.Mail(queued)) : nil
  }

  /// The oldest mail in the outbox that was queued at this position or later.
  package func waitingMail(from position: Int) throws -> (position: Int, mail: OutgoingMail)? {
    try outbox.queue.first(in: .keys(from: position)).map { ($0.key, try outgoing($0.value)) }
  }

  fileprivate func outgoing(_ mail: Outbox.Mail) throws -> OutgoingMail {
    let account = try accounts.existing(mail.user)
    return OutgoingMail(
      mail: mail.id, to: mail.address, kind: mail.kind, token: mail.token, user: mail.user,
      language: account.language, expires: mail.expires, username: account.username)
  }
}
