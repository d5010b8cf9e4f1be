import TallybookFeatureKit

/// Each user's reaction to a post. Posts are identified by their log positions.
struct Reactions {
  private var reactions: Table<Pair<Int, UserID>, PostReaction>
  private var counts: Counter<Pair<Int, PostReaction>>
  private var byUser: KeySet<Pair<UserID, Int>>

  init(_ tables: inout Tables) {
    reactions = tables.table("reactions")
    counts = tables.table("reactions.counts")
    byUser = tables.table("reactions.users")
  }

  func reaction(of user: UserID, to post: Int) throws -> PostReaction {
    try reactions[Pair(post, user)] ?? PostReaction.none
  }

  func count(_ reaction: PostReaction, to post: Int) throws -> Int { try counts.sum(Pair(post, reaction)) }

  mutating func set(_ reaction: PostReaction, by user: UserID, to post: Int) throws {
    if let old = try reactions.take(Pair(post, user)) { try counts.add(-1, to: Pair(post, old)) }
    guard reaction != .none else { return try byUser.remove(Pair(user, post)) }
    try reactions.put(reaction, at: Pair(post, user))
    try counts.add(1, to: Pair(post, reaction))
    try byUser.insert(Pair(user, post))
  }

  mutating func removeAll(to post: Int) throws {
    try reactions.forEach(in: .under(post)) { key, _ in try set(.none, by: key.second, to: post) }
  }

  mutating func erase(_ user: UserID) throws {
    try byUser.forEach(in: .under(user)) { key, _ in try set(.none, by: user, to: key.second) }
  }
}
