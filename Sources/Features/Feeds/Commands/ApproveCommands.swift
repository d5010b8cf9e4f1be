import TallybookAccounts
import TallybookFeatureKit

extension ApprovePost {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(post)
    guard try entry.awaitsApproval(in: context), let author = entry.item.author else { return }
    try context.emit(
      PostApproved(post: post, feed: entry.feed, author: author, byAttendee: entry.item.byAttendee))
  }
}

extension ApproveComment {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    guard try entry.awaitsApproval(in: context) else { return }
    let (stored, post) = (entry.item, try context.feeds.existing(entry.item.post))
    try context.emit(
      CommentApproved(
        comment: comment, post: stored.post, feed: post.feed, author: stored.writer,
        byAttendee: stored.byAttendee,
        recipient: post.isHidden ? nil : post.recipient(ofCommentBy: stored.writer, in: context)))
  }
}

extension ItemEntry {
  /// False if the item is already visible. Throws if another moderator has rejected the item meanwhile.
  fileprivate func awaitsApproval(in context: Context) throws -> Bool {
    guard isHidden else { return false }
    guard try context.feeds.approvals.contains(position) else {
      throw Refusal.conflict("turned_down", "Staff have hidden this. Restore it to show it after all.")
    }
    return true
  }
}
