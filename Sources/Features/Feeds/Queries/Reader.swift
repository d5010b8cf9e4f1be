import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookShows

/// Posts and comments as the caller sees them.
///
/// A member sees nothing by a user who has blocked them or whom they have blocked, except news. A screen sees
/// nothing by a banned user. Staff see everything, since they moderate.
struct Reader {
  let feeds: Feeds
  private let accounts: Accounts
  private let avatars: Avatars
  private let context: Context
  private let isUser: Bool
  private let unseenAuthors: Set<UserID>

  init(_ context: Context) throws {
    self.context = context
    feeds = context.feeds
    accounts = context.accounts
    avatars = Avatars(context)
    isUser = try context.fact { $0.caller.user != nil }
    unseenAuthors = try context.fact { context in
      if case .display = context.caller { return try context.bans.users }
      let blocked = try context.blockedUsers
      return try blocked.isEmpty || context.isStaff ? [] : blocked
    }
  }

  func sees(_ post: Post, in feed: FeedID) -> Bool {
    feed.isNews || post.author.map(unseenAuthors.contains) != true
  }

  func sees(_ comment: StoredComment) -> Bool { !unseenAuthors.contains(comment.writer) }

  /// The post, if the caller may read it.
  func readable(_ id: PostID) throws -> ItemEntry<FeedID, Post> {
    let entry = try feeds.existing(id)
    try entry.checkReadable(in: context)
    guard sees(entry.item, in: entry.feed) else {
      throw Refusal.forbidden("blocked", "There is a block between you and the author of '\(id)'.")
    }
    return entry
  }

  func countPosts(in feed: FeedID) throws -> Int {
    // Every post in a user's feed is by that user.
    if case .user(let owner) = feed {
      return unseenAuthors.contains(owner) ? 0 : try feeds.posts.sizes.sum(feed)
    }
    return try feeds.posts.count(under: feed, without: feed.isNews ? [] : unseenAuthors)
  }

  func countComments(on post: Int) throws -> Int {
    try feeds.comments.count(under: post, without: unseenAuthors)
  }

  func show(_ post: Post, at key: Pair<FeedID, Int>) throws -> FeedPost {
    let (reactions, position) = (feeds.reactions, key.second)
    let (likes, dislikes) = try (
      reactions.count(.like, to: position), reactions.count(.dislike, to: position)
    )
    let own =
      try likes + dislikes == 0 || !isUser
      ? PostReaction.none : context.fact { try $0.feeds.reactions.reaction(of: $0.user(), to: position) }
    let author = try post.author.map { try accounts.usernameAndRole(of: $0) }
    let isByMember = author?.role == .member
    return try FeedPost(
      post: post.id, author: post.author, username: author?.username, title: post.title,
      text: post.text, at: post.at, likes: likes, dislikes: dislikes, comments: countComments(on: position),
      feed: key.first, image: isByMember ? membersImage(of: post, at: position) : post.image,
      editedAt: post.editedAt, reaction: isUser ? own : nil, staff: isByMember ? nil : true,
      avatar: avatar(of: post, in: key.first))
  }

  /// A screen shows a member's upload only if staff have approved the post, and the post has not been edited
  /// since.
  private func membersImage(of post: Post, at position: Int) throws -> String? {
    guard !isUser, post.image.flatMap(PictureReference.init) != nil,
      try context.fact({ if case .display = $0.caller { true } else { false } })
    else { return post.image }
    return try post.editedAt == nil && context.field("held", ofEventAt: position) == true ? post.image : nil
  }

  /// Staff do not approve profile photos, so a moderated wall shows no photos.
  private func avatar(of post: Post, in feed: FeedID) throws -> String? {
    guard let show = feed.wallShow, let photo = try post.author.flatMap(avatars.of) else { return nil }
    return try context.agenda.existing(show).isModerated ? nil : photo
  }

  func show(_ comment: StoredComment) throws -> PostComment {
    PostComment(
      comment: comment.id, author: comment.writer, username: try accounts.username(of: comment.writer),
      text: comment.text, at: comment.at, editedAt: comment.editedAt)
  }
}
