import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension AddComment {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws -> AddedComment {
    let author = try context.user()
    let entry = try context.feeds.existing(post)
    try entry.checkTakesResponses(in: context)
    try context.checkNotMuted()
    if let comment, try context.feeds.isTaken(comment) { throw Refusal.idTaken(comment, field: "comment") }
    let comment = comment ?? context.newID()
    let held = try entry.feed.holds(text, in: context) ? true : nil
    try context.emit(
      CommentAdded(
        comment: comment, post: post, feed: entry.feed, author: author,
        byAttendee: entry.feed.isAttended(in: context),
        recipient: held == nil ? entry.recipient(ofCommentBy: author, in: context) : nil, text: text,
        held: held))
    return AddedComment(comment: comment, held: held)
  }
}

extension EditComment {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let author = try context.user()
    let entry = try context.feeds.existing(comment)
    try entry.checkEditable(in: context)
    let post = try context.feeds.existing(entry.item.post)
    try post.feed.checkReadable(in: context)
    try post.checkNotBlocked(in: context)
    guard try !post.feed.isClosed(in: context) else { throw Refusal.wallClosed }
    guard text != entry.item.text else { return }
    try context.emit(CommentEdited(comment: comment, author: author, text: text))
    if try post.feed.holds(text, in: context) {
      try context.emit(
        CommentHeld(
          comment: comment, post: entry.item.post, feed: post.feed, author: author,
          byAttendee: entry.item.byAttendee))
    }
  }
}

extension DeleteComment {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    try entry.checkDeletable(in: context)
    let stored = entry.item
    try context.emit(
      CommentDeleted(
        comment: comment, post: stored.post, feed: context.feeds.existing(stored.post).feed,
        author: stored.writer, byAttendee: stored.byAttendee, wasHidden: entry.isHidden,
        byMember: context.isStaff ? nil : true))
  }
}

extension ItemEntry<FeedID, Post> {
  /// The user to notify of a comment on this post.
  func recipient(ofCommentBy writer: UserID, in context: Context) throws -> UserID? {
    try item.author.flatMap { try $0 == writer || context.friends.isBlocked(between: writer, $0) ? nil : $0 }
  }
}
