import TallybookFeatureKit

struct Post: PackedRow, AuthoredItem {
  let id: PostID
  var author: UserID?
  let byAttendee: Bool
  var text: String
  var title: String?
  var image: String?
  let at: Timestamp
  var editedAt: Timestamp?
}

struct StoredComment: AuthoredItem, Row {
  let id: CommentID
  let post: PostID
  let writer: UserID
  let byAttendee: Bool
  var text: String
  let at: Timestamp
  var editedAt: Timestamp?

  var author: UserID? { writer }
}

/// The key of a post or a comment: its parent and its position in the log.
struct Place<Parent: CBORCoded>: PackedRow {
  let parent: Parent
  let position: Int
}

/// The posts of every feed, with their comments, reactions and reports. Posts and comments are keyed by their
/// position in the log.
package struct Feeds: Projection {
  package static let name = "feeds"
  package static let version = 4

  private(set) var posts: AuthoredItems<FeedID, Post>
  /// Keyed by the position of the comment's post.
  private(set) var comments: AuthoredItems<Int, StoredComment>
  private(set) var reactions: Reactions
  private(set) var moderationQueue: ModerationQueue
  private(set) var approvals: Approvals
  /// These rows stay after a deletion, so that no id is used again.
  private var postPlaces: Table<PostID, Place<FeedID>>
  private var commentPlaces: Table<CommentID, Place<Int>>

  package init(_ tables: inout Tables) {
    posts = AuthoredItems("posts", &tables)
    comments = AuthoredItems("comments", &tables)
    reactions = Reactions(&tables)
    moderationQueue = ModerationQueue(&tables)
    approvals = Approvals(&tables)
    postPlaces = tables.table("posts.places")
    commentPlaces = tables.table("comments.places")
  }

  package static func fold(_ on: Folds<Feeds>) {
    foldPosts(on)
    foldComments(on)
    on(ReactedToPost.self) { feeds, event, _ in
      try feeds.reactions.set(event.reaction, by: event.user, to: feeds.existing(event.post).position)
    }
    on(ReportFiled.self) { feeds, event, stamp in
      let subject = try feeds.subject(event.post, event.comment)
      guard let version = try feeds.currentVersion(of: subject) else { return }
      try feeds.moderationQueue.report(subject, saying: version, by: event.reporter, for: event.reason, stamp)
    }
    on(ReportsDismissed.self) { feeds, event, _ in
      try feeds.position(of: event.post, event.comment).map { try feeds.moderationQueue.close($0) }
    }
    on(GroupRemoved.self) { feeds, event, _ in
      try feeds.posts.forEachKey(under: .group(event.group)) { key in
        try feeds.removePost(at: key, keepingReports: event.byMember == true)
      }
    }
  }

  private static func foldPosts(_ on: Folds<Feeds>) {
    on(PostPublished.self) { feeds, event, stamp in
      let post = Post(
        id: event.post, author: event.author, byAttendee: event.byAttendee, text: event.text,
        title: event.title, image: event.image, at: stamp.at)
      try feeds.posts.insert(
        ItemEntry(parent: event.feed, position: stamp.position, item: post, isHidden: false))
      try feeds.postPlaces.put(Place(parent: event.feed, position: stamp.position), at: event.post)
      if event.held == true { try feeds.hold(event.post, nil) }
    }
    on(PostEdited.self) { feeds, event, stamp in
      try feeds.posts.update(feeds.existing(event.post)) {
        ($0.item.text, $0.item.title, $0.item.image) = (event.text, event.title, event.image)
        $0.item.editedAt = stamp.at
      }
    }
    on(PostDeleted.self) { feeds, event, _ in
      try feeds.removePost(at: feeds.existing(event.post).key, keepingReports: event.byMember == true)
    }
    on(PostHidden.self) { feeds, event, _ in try feeds.setHidden(true, event.post, nil) }
    on(PostHeld.self) { feeds, event, _ in try feeds.hold(event.post, nil) }
    on(PostApproved.self) { feeds, event, _ in try feeds.approve(event.post, nil) }
    on(PostRestored.self) { feeds, event, _ in try feeds.setHidden(false, event.post, nil) }
  }

  private static func foldComments(_ on: Folds<Feeds>) {
    on(CommentAdded.self) { feeds, event, stamp in
      let post = try feeds.existing(event.post).position
      let stored = StoredComment(
        id: event.comment, post: event.post, writer: event.author, byAttendee: event.byAttendee,
        text: event.text, at: stamp.at)
      try feeds.comments.insert(
        ItemEntry(parent: post, position: stamp.position, item: stored, isHidden: false))
      try feeds.commentPlaces.put(Place(parent: post, position: stamp.position), at: event.comment)
      if event.held == true { try feeds.hold(event.post, event.comment) }
    }
    on(CommentEdited.self) { feeds, event, stamp in
      try feeds.comments.update(feeds.existing(event.comment)) {
        ($0.item.text, $0.item.editedAt) = (event.text, stamp.at)
      }
    }
    on(CommentDeleted.self) { feeds, event, _ in
      try feeds.removeComment(at: feeds.existing(event.comment).key, keepingReports: event.byMember == true)
    }
    on(CommentHidden.self) { feeds, event, _ in try feeds.setHidden(true, event.post, event.comment) }
    on(CommentHeld.self) { feeds, event, _ in try feeds.hold(event.post, event.comment) }
    on(CommentApproved.self) { feeds, event, _ in try feeds.approve(event.post, event.comment) }
    on(CommentRestored.self) { feeds, event, _ in try feeds.setHidden(false, event.post, event.comment) }
  }

  package mutating func erase(_ user: UserID) throws {
    try posts.forEachKey(by: user) { key in
      if key.first.isNews, let post = try posts[key] {
        try posts.update(post) { $0.item.author = nil }
      } else {
        try removePost(at: key)
      }
    }
    try comments.forEachKey(by: user) { try removeComment(at: $0) }
    try reactions.erase(user)
    try moderationQueue.erase(user)
  }

  func isTaken(_ post: PostID) throws -> Bool { try postPlaces.contains(post) }

  func isTaken(_ comment: CommentID) throws -> Bool { try commentPlaces.contains(comment) }

  func existing(_ id: PostID) throws -> ItemEntry<FeedID, Post> {
    guard let place = try postPlaces[id], let post = try posts[Pair(place.parent, place.position)] else {
      throw Refusal.notFound("unknown_post", "There is no post '\(id)'.")
    }
    return post
  }

  func existing(_ id: CommentID) throws -> ItemEntry<Int, StoredComment> {
    guard let place = try commentPlaces[id], let comment = try comments[Pair(place.parent, place.position)]
    else {
      throw Refusal.notFound("unknown_comment", "There is no comment '\(id)'.")
    }
    return comment
  }

  /// The comment if one is named, or else the post.
  func subject(_ post: PostID, _ comment: CommentID?) throws -> ModerationQueue.Subject {
    let (entry, stored) = try (existing(post), comment.map { try existing($0) })
    return ModerationQueue.Subject(
      position: stored?.position ?? entry.position, post: post, comment: comment, feed: entry.feed,
      owner: stored?.item.writer ?? (entry.feed.isNews ? nil : entry.item.author))
  }

  /// The log position of the comment if one is named, or else of the post. It is found even after a deletion.
  func position(of post: PostID?, _ comment: CommentID?) throws -> Int? {
    if let comment { return try commentPlaces[comment]?.position }
    return try post.flatMap { try postPlaces[$0]?.position }
  }

  /// Nil if the post or comment has been deleted.
  func currentVersion(of subject: ModerationQueue.Subject) throws -> ReportedVersion? {
    guard let comment = subject.comment else {
      return try posts[Pair(subject.feed, subject.position)].map {
        ReportedVersion(text: $0.item.text, title: $0.item.title, image: $0.item.image)
      }
    }
    return try commentPlaces[comment].flatMap { try comments[Pair($0.parent, $0.position)] }
      .map { ReportedVersion(text: $0.item.text) }
  }

  /// Whether this user wrote every post of a feed, and every comment on those posts.
  func holdsOnlyItems(by user: UserID, in feed: FeedID) throws -> Bool {
    try posts.all(under: feed) { position, post in
      try post.author == user && comments.all(under: position) { _, comment in comment.writer == user }
    }
  }

  private mutating func setHidden(_ isHidden: Bool, _ post: PostID, _ comment: CommentID?) throws {
    let subject = try refile(post, comment, isHidden: isHidden)
    try approvals.remove(subject.position)
    try moderationQueue.close(subject.position)
    if isHidden { try moderationQueue.listAsHidden(subject) }
  }

  // Holding and approving leave reports open. Otherwise an author could clear a report by editing the text.

  private mutating func hold(_ post: PostID, _ comment: CommentID?) throws {
    let subject = try refile(post, comment, isHidden: true)
    try approvals.add(subject)
  }

  private mutating func approve(_ post: PostID, _ comment: CommentID?) throws {
    let subject = try refile(post, comment, isHidden: false)
    try approvals.remove(subject.position)
  }

  private mutating func refile(_ post: PostID, _ comment: CommentID?, isHidden: Bool) throws
    -> ModerationQueue.Subject
  {
    if let comment {
      try comments.update(existing(comment)) { $0.isHidden = isHidden }
    } else {
      try posts.update(existing(post)) { $0.isHidden = isHidden }
    }
    return try subject(post, comment)
  }

  private mutating func removePost(at key: Pair<FeedID, Int>, keepingReports: Bool = false) throws {
    guard let post = try posts[key] else { return }
    try comments.forEachKey(under: post.position) { comment in
      try removeComment(at: comment, keepingReports: keepingReports)
    }
    try reactions.removeAll(to: post.position)
    try moderationQueue.noteDeletion(of: post.position, keepingReports: keepingReports)
    try approvals.remove(post.position)
    try posts.remove(post)
  }

  private mutating func removeComment(at key: Pair<Int, Int>, keepingReports: Bool = false) throws {
    guard let comment = try comments[key] else { return }
    try moderationQueue.noteDeletion(of: comment.position, keepingReports: keepingReports)
    try approvals.remove(comment.position)
    try comments.remove(comment)
  }
}

extension Context {
  package var feeds: Feeds { view() }
}
