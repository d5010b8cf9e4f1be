import TallybookFeatureKit

extension ReadNotifications {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    let inbox = try Inbox(of: context.user(), in: context)
    // The read mark is the position of an existing notice, so it never covers a future notice.
    guard let latest = try inbox.latest(1, through: through).first, !inbox.hasRead(latest.position) else {
      return
    }
    try context.emit(NotificationsCaughtUp(user: inbox.user, through: latest.position))
  }
}

extension ConfigureNotifications {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    if let hours = quietHours?.value, hours.from == hours.until {
      throw Refusal.invalid(
        "empty_interval", "Field 'quietHours' must have a 'from' and an 'until' that differ.")
    }
    let user = try context.user()
    let old = try context.inboxes.preferences.of(user)
    let unwanted = off.map { $0.value ?? [] } ?? old.off
    let minutes = reminderMinutes.replacing(old.reminderMinutes)
    let hours = quietHours.replacing(old.quietHours)
    let fresh = minutes.map { context.now.adding(minutes: $0) }
    let next = minutes == old.reminderMinutes ? old.nextReminder ?? fresh : fresh
    let event = NotificationsConfigured(
      user: user, off: NotificationKind.allCases.filter(unwanted.contains), reminderMinutes: minutes,
      quietHours: hours, nextReminder: unwanted.contains(.reminder) ? nil : next)
    if Preferences(event) != old { try context.emit(event) }
  }
}

extension DecisionContext {
  /// A user gets one reminder, however many have come due since the last `tick`.
  func queueDueReminders() throws {
    try recallDistantReminders()
    for (due, user) in try inboxes.preferences.reminders(dueBy: now) {
      if let end = try endOfQuietHours(of: user) {
        try emit(ReminderPostponed(user: user, next: end))
      } else if let minutes = try inboxes.preferences.of(user).reminderMinutes {
        let missed = now.milliseconds(since: due) / (minutes * 60_000)
        try emit(ReminderQueued(user: user, next: due.adding(minutes: (missed + 1) * minutes)))
      }
    }
  }

  /// Reschedules reminders that are later than the longest interval and the quiet hours allow. Only a clock
  /// that was far ahead can have set those.
  private func recallDistantReminders() throws {
    for user in try inboxes.preferences.users(remindedFrom: recordedAt.adding(days: 8)) {
      guard let minutes = try inboxes.preferences.of(user).reminderMinutes else { continue }
      try emit(ReminderPostponed(user: user, next: now.adding(minutes: minutes)))
    }
  }
}
