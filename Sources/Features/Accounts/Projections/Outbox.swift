import TallybookFeatureKit

/// The mail that waits to be delivered. This is the only view that holds tokens unhashed, and only until
/// their delivery.
struct Outbox: Projection {
  static let name = "outbox"
  static let version = 2

  /// The most stand-ins that may wait. Beyond this, stand-ins that nobody has marked as delivered are
  /// dropped.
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

  /// Keyed by log position.
  private(set) var queue: Table<Int, Mail>
  private var positions: Table<MailID, Int>
  private var recipients: KeySet<Pair<UserID, MailID>>
  /// A stand-in for each skipped mail. Marking a stand-in as delivered makes the log grow just as it does for
  /// real mail.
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
