import TallybookFeatureKit
import TallybookFriends

extension TimelineQuery {
  package static let access = Access.users

  /// Merges the feeds, with one lookup for each feed and one for each post of the page.
  package func answer(in context: Context) throws -> ResultPage<FeedPost> {
    let user = try context.user()
    let reader = try Reader(context)
    let feeds =
      try reader.feeds.newsFeeds + ([user] + context.friends.friends(of: user)).map(FeedID.user)
      + context.groups.groups(of: user).map(FeedID.group)
    let start: Int? = try after?.key()

    // Each feed's newest post that is not on the page yet, sorted with the newest last.
    var heads = try feeds.compactMap { try reader.latest(in: $0, before: start) }
    heads.sort { $0.position < $1.position }
    heads = heads.suffix(limitOrDefault + 1)
    var items: [FeedPost] = []
    var last = 0
    var budget = PageBudget()
    while items.count < limitOrDefault, let head = heads.last {
      let item = try reader.show(head.item, at: head.key)
      guard budget.admits(item) else { break }
      items.append(item)
      heads.removeLast()
      last = head.position
      guard let next = try reader.latest(in: head.feed, before: last) else { continue }
      heads.insert(next, at: heads.firstIndex { $0.position > next.position } ?? heads.count)
    }
    return ResultPage(
      items: items, total: try feeds.reduce(0) { try $0 + reader.countPosts(in: $1) },
      next: heads.isEmpty ? nil : PageCursor(key: last))
  }
}

extension Reader {
  fileprivate func latest(in feed: FeedID, before position: Int?) throws -> ItemEntry<FeedID, Post>? {
    let all = KeyRange<Pair<FeedID, Int>>.under(feed)
    let range = position.map { all.resumed(after: Pair(feed, $0), descending: true) } ?? all
    var latest: ItemEntry<FeedID, Post>?
    try feeds.posts.shown.scan(range, descending: true) { key, post in
      if sees(post, in: feed) {
        latest = ItemEntry(parent: feed, position: key.second, item: post, isHidden: false)
      }
      return latest == nil
    }
    return latest
  }
}

extension Feeds {
  /// The general news feed and the shows' news feeds that have a post. The names of these feeds share a
  /// prefix.
  fileprivate var newsFeeds: [FeedID] {
    get throws {
      try posts.sizes.rows(in: KeyRange(ByteRange(prefix: FeedID.news.keyBytes.dropLast()))).map(\.key)
    }
  }
}
