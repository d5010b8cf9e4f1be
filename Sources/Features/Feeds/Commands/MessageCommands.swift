import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension SendMessage {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let sender = try context.correspondent(of: user)
    try context.unblocked(user)
    try context.guests.checkIsMember(user)
    try context.checkNotMuted()
    try context.emit(MessageSent(from: sender, to: user, text: text))
  }
}

extension ReadConversation {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let reader = try context.correspondent(of: user)
    guard let side = try context.conversations.sides[Pair(reader, user)], side.unread > 0 else { return }
    try context.emit(ConversationCaughtUp(user: reader, other: user))
  }
}

extension Context {
  /// The acting user, for a conversation with `other`, who must exist.
  func correspondent(of other: UserID) throws -> UserID {
    try checkPair(user(), other)
    return try user()
  }
}
