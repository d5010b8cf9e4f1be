import TallybookAccounts
import TallybookFeatureKit
import TallybookShows

extension ReportsQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<ModerationItem> {
    let feeds = context.feeds
    let list: ModerationQueue.List = hiddenOrDefault ? .hidden : .reported
    return try page(
      of: feeds.moderationQueue.subjects, in: .under(list), total: feeds.moderationQueue.sizes.sum(list)
    ) {
      _, subject in
      let current = try feeds.currentVersion(of: subject)
      let reported = try feeds.moderationQueue.versions(of: subject.position, limit: 11)
      // Staff see a text if a reader has reported it, or if they may read its feed. Hiding a post must not
      // reveal its text, or staff could read any feed that way.
      let shown = reported.first ?? ((try? subject.feed.isReadable(in: context)) == true ? current : nil)
      let author = try subject.owner ?? feeds.posts[Pair(subject.feed, subject.position)]?.item.author
      return try ModerationItem(
        post: subject.post, comment: subject.comment, feed: subject.feed, author: author,
        username: author.map(context.accounts.username), text: shown?.text, image: shown?.image,
        reports: feeds.moderationQueue.reportCounts.sum(subject.position),
        reasons: feeds.moderationQueue.reasons(for: subject.position, limit: 10), title: shown?.title,
        laterVersions: reported.count > 1 ? Array(reported.dropFirst()) : nil,
        edited: current != nil && shown != nil && current != shown ? true : nil,
        deleted: current == nil ? true : nil)
    }
  }
}

extension HeldPostsQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<HeldPost> {
    if let show { try context.agenda.existing(show) }
    let (feeds, queue) = (context.feeds, Approvals.queue(of: show))
    return try page(of: feeds.approvals.queues, in: .under(queue), total: feeds.approvals.sizes.sum(queue)) {
      _, subject -> HeldPost? in
      guard let author = subject.owner, let version = try feeds.currentVersion(of: subject) else {
        return nil
      }
      return HeldPost(
        post: subject.post, comment: subject.comment, author: author,
        username: try context.accounts.username(of: author), text: version.text, title: version.title,
        image: version.image)
    }
  }
}
