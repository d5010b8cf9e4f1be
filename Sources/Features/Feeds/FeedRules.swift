import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookShows

/// Who may post to a feed, read it and respond in it. Each check throws if the feed's show, user or group
/// does not exist.
extension FeedID {
  /// News belongs to the community, and outlives the organizer who wrote it.
  var isNews: Bool {
    switch self {
    case .news, .showNews: true
    case .wall, .user, .group: false
    }
  }

  var wallShow: ShowID? { if case .wall(let show) = self { show } else { nil } }

  /// The show, if this feed is a show's wall or news.
  var show: ShowID? { if case .showNews(let show) = self { show } else { wallShow } }

  /// Whether this is the wall of a show that the caller is attending.
  func isAttended(in context: Context) throws -> Bool {
    if case .wall(let show) = self { try context.isAttending(show) } else { false }
  }

  /// Whether staff have closed this wall to the caller.
  func isClosed(in context: Context) throws -> Bool {
    try wallShow.map(context.agenda.existing)?.isWallClosed == true && !context.isStaff
  }

  /// Whether the caller's text must wait for approval. Texts wait only on walls and in news, since staff may
  /// not read the other feeds.
  func holds(_ text: @autoclosure () -> String, in context: Context) throws -> Bool {
    guard isNews || wallShow != nil else { return false }
    return try (show.map(context.agenda.existing)?.isModerated == true || context.heldWords.occur(in: text()))
      && !context.isStaff
  }

  func takesPosts(in context: Context) throws -> Bool {
    guard try context.isOpenToCaller(show), try !isClosed(in: context) else { return false }
    switch self {
    case .news: return try context.isStaff
    case .showNews(let show):
      try context.agenda.existing(show)
      return try context.isStaff
    case .wall(let show): return try context.isAttending(show) || context.isStaff
    case .user(let owner): return try context.user() == context.existing(owner)
    case .group(let group): return try context.groups.isMember(context.user(), of: group)
    }
  }

  func isReadable(in context: Context) throws -> Bool {
    guard try context.isOpenToCaller(show) else { return false }
    switch self {
    case .news: return true
    case .showNews(let show):
      try context.agenda.existing(show)
      return true
    case .wall(let show):
      try context.agenda.existing(show)
      if case .display(let own, _) = context.caller { return own == show.rawValue }
      return try context.isStaff
        || context.agenda.isAdmitted(context.user(), to: show)
    case .user(let owner):
      return try context.speaks(for: context.existing(owner))
        || context.friends.areFriends(context.user(), owner)
    case .group(let group):
      try context.groups.existing(group)
      return try context.caller == .operator || context.groups.isMember(context.user(), of: group)
    }
  }

  /// Whether the caller may comment and react. Every reader may, except that on a wall the reader must also
  /// be allowed to post.
  func takesResponses(in context: Context) throws -> Bool {
    if case .wall = self { try takesPosts(in: context) } else { try isReadable(in: context) }
  }

  func checkReadable(in context: Context) throws {
    guard try context.fact({ try isReadable(in: $0) }) else {
      throw Refusal.forbidden("feed_closed", "You may not read '\(self)'.")
    }
  }
}

extension ItemEntry<FeedID, Post> {
  var feed: FeedID { parent }

  func checkReadable(in context: Context) throws {
    try feed.checkReadable(in: context)
    try checkNotHidden(from: context)
  }

  func checkTakesResponses(in context: Context) throws {
    guard try feed.takesResponses(in: context) else {
      throw Refusal.forbidden("feed_closed", "You may not comment or react in '\(feed)' at this time.")
    }
    guard !isHidden else { throw Refusal.hidden }
    try checkNotBlocked(in: context)
  }

  func checkNotBlocked(in context: Context) throws {
    if !feed.isNews, let author = item.author { try context.unblocked(author) }
  }
}

extension ItemEntry {
  func checkNotHidden(from context: Context) throws {
    if isHidden, try !context.isStaff { throw Refusal.hidden }
  }

  func checkEditable(in context: Context) throws {
    guard item.author == context.caller.user else {
      throw Refusal.forbidden("not_author", "Only its author may edit this.")
    }
    try checkNotHidden(from: context)
    try context.checkNotMuted()
  }

  func checkDeletable(in context: Context) throws {
    guard try item.author == context.caller.user || context.isStaff else {
      throw Refusal.forbidden("not_author", "Only its author and staff may delete this.")
    }
  }
}

extension Refusal {
  fileprivate static let hidden = Refusal.forbidden(
    "hidden", "Staff have hidden this, or have yet to approve it.")
  static let wallClosed = Refusal.forbidden("feed_closed", "Staff have closed this wall.")
}
