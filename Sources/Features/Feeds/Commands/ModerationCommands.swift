import TallybookAccounts
import TallybookFeatureKit

extension ReportPost {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    let reporter = try context.user()
    let entry = try context.feeds.existing(post)
    try entry.checkReadable(in: context)
    guard !entry.isHidden, try !context.feeds.repeatsReport(of: post, nil, by: reporter) else { return }
    try context.emit(ReportFiled(post: post, reporter: reporter, reason: reason))
  }
}

extension ReportComment {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    let reporter = try context.user()
    let entry = try context.feeds.existing(comment)
    try context.feeds.existing(entry.item.post).checkReadable(in: context)
    try entry.checkNotHidden(from: context)
    guard !entry.isHidden, try !context.feeds.repeatsReport(of: entry.item.post, comment, by: reporter) else {
      return
    }
    try context.emit(ReportFiled(post: entry.item.post, comment: comment, reporter: reporter, reason: reason))
  }
}

extension DismissReports {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let feeds = context.feeds
    guard (post == nil) != (comment == nil) else {
      throw Refusal.invalid("post_or_comment", "Give either 'post' or 'comment'.")
    }
    let position = try feeds.position(of: post, comment)
    guard let subject = try position.flatMap({ try feeds.moderationQueue.subjects[Pair(.reported, $0)] })
    else {
      // There is no report to dismiss, but an unknown id is still refused.
      if let post { _ = try feeds.existing(post) }
      if let comment { _ = try feeds.existing(comment) }
      return
    }
    try context.emit(ReportsDismissed(post: subject.post, comment: subject.comment))
  }
}

extension HidePost {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(post)
    let isHeld = try context.feeds.approvals.contains(entry.position)
    guard !entry.isHidden || isHeld else { return }
    try context.emit(
      PostHidden(
        post: post, feed: entry.feed, author: entry.item.author, byAttendee: entry.item.byAttendee,
        wasHeld: isHeld ? true : nil))
  }
}

extension RestorePost {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(post)
    guard entry.isHidden else { return }
    try context.emit(
      PostRestored(post: post, feed: entry.feed, author: entry.item.author, byAttendee: entry.item.byAttendee)
    )
  }
}

extension HideComment {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    let isHeld = try context.feeds.approvals.contains(entry.position)
    guard !entry.isHidden || isHeld else { return }
    let stored = entry.item
    try context.emit(
      CommentHidden(
        comment: comment, post: stored.post, feed: context.feeds.existing(stored.post).feed,
        author: stored.writer, byAttendee: stored.byAttendee, wasHeld: isHeld ? true : nil))
  }
}

extension RestoreComment {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    guard entry.isHidden else { return }
    let stored = entry.item
    try context.emit(
      CommentRestored(
        comment: comment, post: stored.post, feed: context.feeds.existing(stored.post).feed,
        author: stored.writer, byAttendee: stored.byAttendee))
  }
}

extension Feeds {
  /// Whether the user has reported the item before, and staff already have the item's current text.
  fileprivate func repeatsReport(of post: PostID, _ comment: CommentID?, by user: UserID) throws -> Bool {
    let subject = try subject(post, comment)
    return try moderationQueue.hasReport(of: subject.position, by: user)
      && moderationQueue.lastVersion(of: subject.position) == currentVersion(of: subject)
  }
}
