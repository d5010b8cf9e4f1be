import TallybookAccounts
import TallybookFeatureKit

struct Preferences: Row, Equatable {
  var off: [NotificationKind] = []
  var reminderMinutes: Int?
  var nextReminder: Timestamp?
  private var quietFrom: TimeOfDay?
  private var quietUntil: TimeOfDay?

  init() {}

  init(_ event: NotificationsConfigured) {
    (off, reminderMinutes, nextReminder) = (event.off, event.reminderMinutes, event.nextReminder)
    (quietFrom, quietUntil) = (event.quietHours?.from, event.quietHours?.until)
  }

  var quietHours: QuietHours? {
    guard let quietFrom, let quietUntil else { return nil }
    return QuietHours(from: quietFrom, until: quietUntil)
  }
}

/// The preferences of the users who have set any.
struct PreferenceTables {
  private var rows: Table<UserID, Preferences>
  /// Keyed by when each user's next reminder is due, so that `tick` reads only the due reminders.
  private var schedule: KeySet<Pair<Timestamp, UserID>>

  init(_ tables: inout Tables) {
    rows = tables.table("preferences")
    schedule = tables.table("reminders")
  }

  func of(_ user: UserID) throws -> Preferences { try rows[user] ?? Preferences() }

  func reminders(dueBy time: Timestamp) throws -> [(due: Timestamp, user: UserID)] {
    try schedule.rows(in: .firstParts(through: time)).map { ($0.key.first, $0.key.second) }
  }

  /// The users whose reminder is due from `time` on.
  func users(remindedFrom time: Timestamp) throws -> [UserID] {
    try schedule.rows(in: .firstParts(from: time)).map(\.key.second)
  }

  mutating func update(_ user: UserID, _ change: (inout Preferences) -> Void) throws {
    if let due = try of(user).nextReminder { try schedule.remove(Pair(due, user)) }
    try rows.update(user, from: Preferences(), change)
    if let due = try of(user).nextReminder { try schedule.insert(Pair(due, user)) }
  }
}

extension Context {
  /// When the user's quiet hours are over; nil if `now` is outside them.
  func endOfQuietHours(of user: UserID) throws -> Timestamp? {
    try inboxes.preferences.of(user).quietHours?.end(covering: now, in: accounts.existing(user).homeZone)
  }

  /// When the user's next quiet hours begin; nil if they have none, or `now` is inside them.
  func startOfQuietHours(of user: UserID) throws -> Timestamp? {
    guard let quiet = try inboxes.preferences.of(user).quietHours else { return nil }
    let waking = QuietHours(from: quiet.until, until: quiet.from)
    return waking.end(covering: now, in: try accounts.existing(user).homeZone)
  }
}
