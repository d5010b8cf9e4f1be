import TallybookAccounts
import TallybookFeatureKit

/// Every user's notices, preferences and scheduled reminders.
struct Inboxes: Projection {
  static let name = "inboxes"
  static let version = 3

  struct Tally: Row {
    /// The position of the user's registration. The user does not get earlier announcements to everyone.
    let joined: Int
    /// Everything up to this position counts as read.
    var readThrough = 0
    var total = 0
    var unread = 0
  }

  private(set) var tallies: Table<UserID, Tally>
  private(set) var notices: Table<Pair<UserID, Int>, Notice>
  /// The recipient of each event's notice, keyed by position. An event creates one notice at most.
  private(set) var recipients: Table<Int, UserID>
  private var topics: KeySet<Topic.Key>
  private(set) var preferences: PreferenceTables
  var requests: PendingRequests

  init(_ tables: inout Tables) {
    tallies = tables.owned("tallies")
    notices = tables.table("notices")
    recipients = tables.table("recipients")
    topics = tables.table("topics")
    preferences = PreferenceTables(&tables)
    requests = PendingRequests(&tables)
  }

  static func fold(_ on: Folds<Inboxes>) {
    foldOtherFeatures(on.ifListed)
    on(NoticeSent.self) { view, event, stamp in
      let notice = Notice(
        kind: .notice, at: stamp.at, user: event.about, subject: event.subject, title: event.text)
      try view.add(notice, for: event.user, stamp)
    }
    on(UserRegistered.self) { view, event, stamp in
      try view.tallies.put(Tally(joined: stamp.position), at: event.user)
    }
    on(NotificationsCaughtUp.self) { view, event, _ in
      var tally = try view.tally(of: event.user)
      tally.unread -= try view.notices.count(
        in: .under(event.user, from: tally.readThrough + 1, through: event.through))
      tally.readThrough = event.through
      try view.tallies.put(tally, at: event.user)
    }
    on(NotificationsConfigured.self) { view, event, _ in
      try view.preferences.update(event.user) { $0 = Preferences(event) }
    }
    on(ReminderPostponed.self) { view, event, _ in
      try view.preferences.update(event.user) { $0.nextReminder = event.next }
    }
    on(ReminderQueued.self) { view, event, stamp in
      try view.preferences.update(event.user) { $0.nextReminder = event.next }
      try view.add(Notice(kind: .reminder, at: stamp.at), for: event.user, stamp)
    }
  }

  mutating func erase(_ user: UserID) throws {
    try retract(Topic(naming: user))
    try notices.forEach(in: .under(user)) { key, _ in try remove(at: key.second) }
    try preferences.update(user) { $0 = Preferences() }
    try requests.erase(user)
  }

  func tally(of user: UserID) throws -> Tally {
    guard let tally = try tallies[user] else { throw Refusal.unknown(user) }
    return tally
  }

  mutating func add(_ notice: Notice, for user: UserID, _ stamp: Stamp) throws {
    guard try !preferences.of(user).off.contains(notice.kind) else { return }
    try notices.put(notice, at: Pair(user, stamp.position))
    try recipients.put(user, at: stamp.position)
    for topic in notice.topics(for: user) { try topics.insert(topic.key(at: stamp.position)) }
    try tallies.update(user) { ($0.total, $0.unread) = ($0.total + 1, $0.unread + 1) }
  }

  /// Removes the notices on a topic. If `kind` is given, it removes only the notices of that kind.
  mutating func retract(_ topic: Topic, only kind: NotificationKind? = nil) throws {
    try topics.forEach(in: topic.range) { key, _ in try remove(at: key.third, only: kind) }
  }

  private mutating func remove(at position: Int, only kind: NotificationKind? = nil) throws {
    guard let user = try recipients[position], let notice = try notices[Pair(user, position)],
      kind == nil || notice.kind == kind
    else { return }
    try notices.remove(Pair(user, position))
    try recipients.remove(position)
    for topic in notice.topics(for: user) { try topics.remove(topic.key(at: position)) }
    try tallies.update(user) {
      $0.total -= 1
      if position > $0.readThrough { $0.unread -= 1 }
    }
  }
}

extension Context {
  var inboxes: Inboxes { view() }
}
