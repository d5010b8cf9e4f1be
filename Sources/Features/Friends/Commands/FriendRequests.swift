import TallybookAccounts
import TallybookFeatureKit

extension RequestFriend {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let sender = try context.user()
    try context.guests.checkIsMember(user)
    switch try context.link(from: sender, to: user) {
    case nil where try context.friends.isBlocked(between: sender, user):
      throw Refusal.forbidden("blocked", "A block stands between '\(sender)' and '\(user)'.")
    case nil:
      let isRepeat = try context.friends.asked[from: sender, on: user].map {
        context.now < $0.adding(days: 7)
      }
      try context.emit(FriendRequested(from: sender, to: user, repeated: isRepeat == true ? true : nil))
    // Each user has asked the other, so neither needs to accept.
    case .received: try context.befriend(sender, user)
    case .sent: throw Refusal.conflict("already_requested", "'\(user)' has been asked already.")
    case .friends: throw Refusal.conflict("already_friends", "'\(user)' is a friend already.")
    }
  }
}

extension AcceptFriend {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try context.befriend(context.actor(having: .received, with: user), user)
  }
}

extension DeclineFriend {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try context.emit(FriendRequestDeclined(from: user, to: context.actor(having: .received, with: user)))
  }
}

extension CancelFriendRequest {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try context.emit(FriendRequestCancelled(from: context.actor(having: .sent, with: user), to: user))
  }
}

extension RemoveFriend {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try context.emit(FriendshipEnded(user: context.actor(having: .friends, with: user), other: user))
  }
}

extension ConnectFriends {
  package static let access = Access.operator

  package func decide(in context: DecisionContext) throws {
    guard try context.link(from: user, to: other) != .friends else { return }
    guard try !context.friends.isBlocked(between: user, other) else {
      throw Refusal.conflict("blocked", "A block stands between '\(user)' and '\(other)'.")
    }
    try context.befriend(user, other)
  }
}

extension DecisionContext {
  private static let friendLimit = 10_000

  /// The link between two users, who must exist and differ.
  func link(from user: UserID, to other: UserID) throws -> FriendLink? {
    try checkPair(user, other)
    return try friends.link(from: user, to: other)
  }

  /// The actor. Throws unless the actor has this link with `other`.
  fileprivate func actor(having link: FriendLink, with other: UserID) throws -> UserID {
    guard try friends.link(from: user(), to: existing(other)) != link else { return try user() }
    throw switch link {
    case .friends: Refusal.notFound("not_friends", "'\(other)' is not a friend.")
    case .sent: Refusal.notFound("no_request", "There is no friend request to '\(other)'.")
    case .received: Refusal.notFound("no_request", "There is no friend request from '\(other)'.")
    }
  }

  fileprivate func befriend(_ user: UserID, _ other: UserID) throws {
    for end in [user, other] where try friends.count(.friends, of: end) >= Self.friendLimit {
      throw Refusal.tooLarge(
        "too_many_friends", "'\(end)' has \(Self.friendLimit) friends, which is the most.")
    }
    try emit(FriendshipFormed(user: user, other: other))
  }
}
