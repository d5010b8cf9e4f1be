import TallybookFeatureKit

extension Context {
  /// The users whom the caller has blocked or is blocked by. A block works both ways.
  package var blockedUsers: Set<UserID> {
    get throws {
      guard has(.friends) else { return [] }
      return try fact { try $0.caller.user.map($0.friends.blocks.partners(of:)) ?? [] }
    }
  }

  /// Whether the caller or the user has blocked the other.
  package func isBlocked(_ user: UserID) throws -> Bool {
    try caller.user.map { try has(.friends) && friends.isBlocked(between: $0, user) } ?? false
  }

  /// Returns the user. Throws if the caller or the user has blocked the other.
  @discardableResult
  package func unblocked(_ user: UserID) throws -> UserID {
    guard try !isBlocked(user) else {
      throw Refusal.forbidden("blocked", "There is a block between you and '\(user)'.")
    }
    return user
  }
}
