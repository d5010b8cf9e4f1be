import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

/// What a member may read of the boards whose points reveal a user's daily routine.
extension BoardID {
  var isPersonal: Bool { self == .health || self == .focus }

  /// Whether the user lets their friends see their points.
  func isSharedWithFriends(by user: UserID, in context: Context) throws -> Bool {
    switch self {
    case .health: try context.accounts.existing(user).healthVisibility != .nobody
    case .focus: try context.accounts.existing(user).focusVisibility != .nobody
    case .show, .custom, .feature: true
    }
  }

  /// Refuses a member's query for any period before yesterday or last week, since the history would reveal
  /// other users' routines.
  func checkIsRecent(_ scope: Board.Scope, in context: Context) throws {
    guard isPersonal, let days = scope.days else { return }
    let today = try context.fact { context in try context.caller.user.map(context.today(for:)) }
    guard let today, days.upperBound < today.advanced(by: -days.count) else { return }
    throw Refusal.forbidden(
      "period_closed",
      "Before yesterday and last week, you can read only your own rank and the board of your friends.")
  }

  /// Refuses unless the caller may see this user's standing.
  func checkShows(_ user: UserID, on board: Board, in context: Context) throws {
    guard isPersonal, !context.speaks(for: user) else { return }
    try context.unblocked(user)
    guard
      try board.ranks.isListed(user)
        || context.has(.friends) && context.friends.areFriends(context.user(), user)
          && isSharedWithFriends(by: user, in: context)
    else {
      throw Refusal.forbidden("rank_hidden", "'\(user)' does not share their place on this board with you.")
    }
  }
}
