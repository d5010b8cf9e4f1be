import TallybookAccounts
import TallybookEngine

extension ReportPost {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let reporter = try context.user()
    let entry = try context.feeds.existing(post)
    try entry.checkReadable(in: context)
    guard !entry.isHidden, try !context.feeds.docket.hasReport(of: entry.position, by: reporter) else {
      return
    }
    try context.emit(ReportFiled(post: post, reporter: reporter, reason: reason))
  }
}

extension ReportComment {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let reporter = try context.user()
    let entry = try context.feeds.existing(comment)
    try context.feeds.existing(entry.item.post).checkReadable(in: context)
    try entry.checkNotHidden(from: context)
    guard !entry.isHidden, try !context.feeds.docket.hasReport(of: entry.position, by: reporter) else {
      return
    }
    try context.emit(ReportFiled(post: entry.item.post, comment: comment, reporter: reporter, reason: reason))
  }
}

extension DismissReports {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let feeds = context.feeds
    let subject =
      switch (post, comment) {
      case (let post?, nil): try feeds.subject(post, nil)
      case (nil, let comment?): try feeds.subject(feeds.existing(comment).item.post, comment)
      default: throw Refusal.invalid("post_or_comment", "Give either 'post' or 'comment'.")
      }
    guard try feeds.docket.reportCounts.sum(subject.position) > 0 else { return }
    try context.emit(ReportsDismissed(post: subject.post, comment: subject.comment))
  }
}

extension HidePost {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(post)
    guard !entry.isHidden else { return }
    try context.emit(
      PostHidden(post: post, feed: entry.feed, author: entry.item.author, byAttendee: entry.item.byAttendee))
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
    guard !entry.isHidden else { return }
    let remark = entry.item
    try context.emit(
      CommentHidden(
        comment: comment, post: remark.post, feed: context.feeds.existing(remark.post).feed,
        author: remark.writer, byAttendee: remark.byAttendee))
  }
}

extension RestoreComment {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let entry = try context.feeds.existing(comment)
    guard entry.isHidden else { return }
    let remark = entry.item
    try context.emit(
      CommentRestored(
        comment: comment, post: remark.post, feed: context.feeds.existing(remark.post).feed,
        author: remark.writer, byAttendee: remark.byAttendee))
  }
}
