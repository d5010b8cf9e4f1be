import TallybookAccounts
import TallybookFeatureKit

extension ReportsQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<ModerationItem> {
    let feeds = context.feeds
    let list: Docket.List = hiddenOrDefault ? .hidden : .reported
    return try page(of: feeds.docket.subjects, in: .under(list), total: feeds.docket.sizes.sum(list)) {
      _, subject in
      let current = try feeds.currentVersion(of: subject)
      let reported = try feeds.docket.versions(of: subject.position, limit: 11)
      // A reader's report shares a text with staff. Hiding it does not, or staff could read any feed that way.
      let shown = reported.first ?? ((try? subject.feed.isReadable(in: context)) == true ? current : nil)
      let author = try subject.owner ?? feeds.posts[Pair(subject.feed, subject.position)]?.item.author
      return try ModerationItem(
        post: subject.post, comment: subject.comment, feed: subject.feed, author: author,
        username: author.map(context.accounts.username), text: shown?.text, image: shown?.image,
        reports: feeds.docket.reportCounts.sum(subject.position),
        reasons: feeds.docket.reasons(for: subject.position, limit: 10), title: shown?.title,
        laterVersions: reported.count > 1 ? Array(reported.dropFirst()) : nil,
        edited: current != nil && shown != nil && current != shown ? true : nil,
        deleted: current == nil ? true : nil)
    }
  }
}
