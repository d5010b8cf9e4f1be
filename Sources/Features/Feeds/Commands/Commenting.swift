import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension AddComment {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> AddedComment {
    let author = try context.user()
    let entry = try context.feeds.existing(post)
    try entry.checkTakesResponses(in: context)
    try context.checkNotMuted()
    if let comment, try context.feeds.isTaken(comment) { throw Refusal.idTaken(comment, field: "comment") }
    let comment = comment ?? context.newID()
    let recipient = try entry.item.author.flatMap {
      try $0 == author || context.isBlocked($0) ? nil : $0
    }
    try context.emit(
      CommentAdded(
        comment: comment, post: post, feed: entry.feed, author: author,
        byAttendee: entry.feed.isAttended(in: context), recipient: recipient, text: text))
    return AddedComment(comment: comment)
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
    if text != entry.item.text {
      try context.emit(CommentEdited(comment: comment, author: author, text: text))
    }
  }
}

extension DeleteComment {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    try entry.checkDeletable(in: context)
    let remark = entry.item
    try context.emit(
      CommentDeleted(
        comment: comment, post: remark.post, feed: context.feeds.existing(remark.post).feed,
        author: remark.writer, byAttendee: remark.byAttendee, wasHidden: entry.isHidden,
        byMember: context.isStaff ? nil : true))
  }
}
