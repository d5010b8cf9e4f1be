import TallybookAccounts
import TallybookFeatureKit

extension GrantBadge {
  package static let access = Access.operator
  /// The most badges per user, since the query `badges` holds all of them in memory.
  private static let limit = 1000

  package func decide(in context: DecisionContext) throws {
    guard !Milestone.all.contains(where: { $0.name == badge }) else {
      throw Refusal.invalid("earned_badge", "Field 'badge' names a standard badge, which can only be earned.")
    }
    let language = try context.accounts.existing(context.existing(user)).language
    let grants = context.grantedBadges.grants
    guard try !grants.contains(Pair(user, badge)) else { return }
    guard try grants.count(in: .under(user)) < Self.limit else {
      throw Refusal.conflict("too_many_badges", "A user may be granted \(Self.limit) badges at most.")
    }
    try context.emit(
      BadgeGranted(
        user: user, badge: badge, title: translations?[language] ?? title, date: context.today(for: user)))
  }
}
