import TallybookAccounts
import TallybookEngine

extension ReportsQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<ModerationItem> {
    let feeds = context.feeds
    let list: Docket.List = hiddenOrDefault ? .hidden : .reported
    return try page(of: feeds.docket.subjects, in: .under(list), total: feeds.docket.sizes.sum(list)) {
      _, subject in
      let post = try feeds.existing(subject.post)
      let remark = try subject.comment.map { try feeds.existing($0).item }
      let author = remark?.writer ?? post.item.author
      let reports = try feeds.docket.reportCounts.sum(subject.position)
      // A reader's report shares a text with staff. Hiding it does not, or staff could read any feed that way.
      let isOpen = reports > 0 || (try? post.feed.isReadable(in: context)) == true
      return try ModerationItem(
        post: subject.post, comment: subject.comment, feed: post.feed, author: author,
        username: author.map(context.accounts.username), text: isOpen ? remark?.text ?? post.item.text : nil,
        image: isOpen && remark == nil ? post.item.image : nil, reports: reports,
        reasons: feeds.docket.reasons(for: subject.position, limit: 10))
    }
  }
}
