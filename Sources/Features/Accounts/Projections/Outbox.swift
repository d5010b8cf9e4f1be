import TallybookFeatureKit

/// The mail that waits to be delivered. Only here does a view hold a token itself, and only until then.
struct Outbox: Projection {
  static let name = "outbox"
  static let version = 2

  /// Stand-ins that nobody marks as delivered are dropped, so that only this many wait.
  private static let standInLimit = 10_000

  struct Mail: Row {
    let id: MailID
    let user: UserID
    let kind: MailKind
    let address: String
    let token: String
    let expires: Timestamp
  }

  private enum Total {
    static let (mail, standIns) = (0, 1)
  }

  /// By position.
  private(set) var queue: Table<Int, Mail>
  private var positions: Table<MailID, Int>
  private var recipients: KeySet<Pair<UserID, MailID>>
  /// For the mail that was skipped. Marking them as delivered makes the log grow as it does for real mail.
  private var standIns: KeySet<MailID>
  private var totals: Counter<Int>

  init(_ tables: inout Tables) {
    queue = tables.table("queue")
    positions = tables.table("positions")
    recipients = tables.table("recipients")
    standIns = tables.table("stand-ins")
    totals = tables.table("totals")
  }

  static func fold(_ on: Folds<Outbox>) {
    on(MailQueued.self) { outbox, event, stamp in
      let mail = Mail(event)
      try outbox.queue.put(mail, at: stamp.position)
      try outbox.positions.put(stamp.position, at: mail.id)
      try outbox.recipients.insert(Pair(mail.user, mail.id))
      try outbox.totals.add(1, to: Total.mail)
    }
    on(MailSkipped.self) { outbox, event, _ in
      if try outbox.totals.sum(Total.standIns) >= standInLimit, let oldest = try outbox.oldestStandIn {
        try outbox.remove(oldest)
      }
      try outbox.standIns.insert(event.mail)
      try outbox.totals.add(1, to: Total.standIns)
    }
    on(TokensRevoked.self) { outbox, _, _ in
      for (_, mail) in try outbox.queue.rows(in: .all) { try outbox.remove(mail.id) }
    }
    on(MailDelivered.self) { outbox, event, _ in try outbox.remove(event.mail) }
  }

  mutating func erase(_ user: UserID) throws {
    try recipients.forEach(in: .under(user)) { key, _ in try remove(key.second) }
  }

  var count: Int {
    get throws { try totals.sum(Total.mail) }
  }

  var oldestStandIn: MailID? {
    get throws { try standIns.first(in: .all)?.key }
  }

  func holds(_ mail: MailID) throws -> Bool { try positions.contains(mail) || standIns.contains(mail) }

  private mutating func remove(_ id: MailID) throws {
    if try standIns.take(id) != nil { return try totals.add(-1, to: Total.standIns) }
    guard let position = try positions.take(id), let mail = try queue.take(position) else { return }
    try recipients.remove(Pair(mail.user, id))
    try totals.add(-1, to: Total.mail)
  }
}

extension Outbox.Mail {
  init(_ event: MailQueued) {
    self.init(
      id: event.mail, user: event.user, kind: event.isAddressInUse == true ? .addressInUse : event.kind,
      address: event.to, token: event.token, expires: event.expires)
  }
}

extension Context {
  var outbox: Outbox { view() }

  /// A skipped mail that has yet to be marked as delivered.
  package var skippedMail: MailID? {
    get throws { try outbox.oldestStandIn }
  }
}
