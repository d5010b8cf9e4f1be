import TallybookAccounts
import TallybookFeatureKit

extension Feature {
  /// Inboxes, announcements, reminders, and the wording of every text that end users get.
  public static let notifications = Feature(
    .notifications, projections: [Inboxes.self, Announcements.self, PushDevices.self],
    due: { try $0.queueDueReminders() },
    rewording: { refusal, user, context in
      try context.accounts.existing(user).language == .es ? refusal.inSpanish : refusal
    }
  )
  .requiring(.accounts)
}
