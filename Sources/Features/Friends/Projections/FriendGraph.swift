import TallybookFeatureKit

/// One user's relationship to another.
package enum FriendLink: String, CaseIterable, TextCoded, TableKey {
  case friends = "f"
  case sent = "s"
  case received = "r"

  /// The same link as the other user sees it.
  var mirrored: FriendLink { self == .sent ? .received : self == .received ? .sent : self }
}

/// Friendships, pending requests and blocks, each stored in both directions.
package struct FriendGraph: Projection {
  package static let name = "friends"
  package static let version = 2

  private(set) var links: KeySet<Triple<UserID, FriendLink, UserID>>
  private var counts: Counter<Pair<UserID, FriendLink>>
  private var totals: Counter<FriendLink>
  /// Ranks users by their number of friends. The ranking has a single group.
  private(set) var degrees: Ranking<Int>
  private(set) var blocks: UserMarks<Present>
  /// When each user last sent another a friend request that has not been accepted.
  private(set) var asked: UserMarks<Timestamp>

  package init(_ tables: inout Tables) {
    links = tables.table("links")
    counts = tables.table("counts")
    totals = tables.table("totals")
    degrees = Ranking("degrees", &tables)
    blocks = UserMarks("blocks", &tables)
    asked = UserMarks("asked", &tables)
  }

  package static func fold(_ on: Folds<FriendGraph>) {
    on(FriendRequested.self) { graph, event, stamp in
      try graph.set(.sent, from: event.from, to: event.to)
      try graph.asked.put(stamp.at, from: event.from, on: event.to)
    }
    on(FriendshipFormed.self) { graph, event, _ in
      try graph.set(.friends, from: event.user, to: event.other)
      for (asker, other) in [(event.user, event.other), (event.other, event.user)]
      where try graph.asked[from: asker, on: other] != nil {
        try graph.asked.put(nil, from: asker, on: other)
      }
    }
    on(FriendRequestDeclined.self) { graph, event, _ in try graph.set(nil, from: event.from, to: event.to) }
    on(FriendRequestCancelled.self) { graph, event, _ in try graph.set(nil, from: event.from, to: event.to) }
    on(FriendshipEnded.self) { graph, event, _ in try graph.set(nil, from: event.user, to: event.other) }
    on(UserBlocked.self) { graph, event, _ in
      try graph.blocks.put(Present(), from: event.user, on: event.other)
    }
    on(UserUnblocked.self) { graph, event, _ in try graph.blocks.put(nil, from: event.user, on: event.other) }
  }

  package mutating func erase(_ user: UserID) throws {
    try links.forEach(in: .under(user)) { link, _ in try set(nil, from: user, to: link.third) }
    try blocks.erase(user)
    try asked.erase(user)
  }

  package func link(from user: UserID, to other: UserID) throws -> FriendLink? {
    try FriendLink.allCases.first { try links.contains(Triple(user, $0, other)) }
  }

  package func areFriends(_ user: UserID, _ other: UserID) throws -> Bool {
    try links.contains(Triple(user, .friends, other))
  }

  package func hasBlocked(_ user: UserID, _ other: UserID) throws -> Bool {
    try blocks[from: user, on: other] != nil
  }

  /// Whether either has blocked the other.
  package func isBlocked(between user: UserID, _ other: UserID) throws -> Bool {
    try hasBlocked(user, other) || hasBlocked(other, user)
  }

  /// The user's friends in order of id, 10,000 at most.
  package func friends(of user: UserID) throws -> [UserID] {
    try links.rows(in: .under(user, .friends)).map(\.key.third)
  }

  package func count(_ link: FriendLink, of user: UserID) throws -> Int { try counts.sum(Pair(user, link)) }

  /// Visits each friendship once, in order of the two users' ids.
  package func visitFriendships(_ visit: (UserID, UserID) throws -> Void) throws {
    try links.scan(.all) { link, _ in
      if link.second == .friends, link.first < link.third { try visit(link.first, link.third) }
      return true
    }
  }

  var friendships: Int {
    get throws { try totals.sum(.friends) / 2 }
  }

  private mutating func set(_ new: FriendLink?, from user: UserID, to other: UserID) throws {
    if let old = try link(from: user, to: other) {
      try change(by: -1, Triple(user, old, other))
      try change(by: -1, Triple(other, old.mirrored, user))
    }
    if let new {
      try change(by: 1, Triple(user, new, other))
      try change(by: 1, Triple(other, new.mirrored, user))
    }
  }

  private mutating func change(by step: Int, _ end: Triple<UserID, FriendLink, UserID>) throws {
    try links.put(step > 0 ? Present() : nil, at: end)
    try counts.add(step, to: Pair(end.first, end.second))
    try totals.add(step, to: end.second)
    // Every score has the same moment, so ties are listed by id.
    if end.second == .friends { try degrees.add(step, to: end.first, in: 0, at: 0) }
  }
}

extension Context {
  package var friends: FriendGraph { view() }
}
