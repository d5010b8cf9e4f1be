import TallybookFeatureKit

extension FriendPathQuery {
  package static let access = Access.users

  private static let mostDegrees = 6

  /// Searches from both users until the searches meet. Each step expands the frontier that has fewer
  /// friendships.
  package func answer(in context: Context) throws -> FriendPath {
    let (start, end) = try (context.subject(user), context.existing(other))
    let blocked = try context.blockedUsers
    var near = Search(from: try context.unblocked(start), avoiding: blocked)
    var far = Search(from: try context.unblocked(end), avoiding: blocked)
    var meeting = near.ring == far.ring ? other : nil
    for _ in 0..<Self.mostDegrees where meeting == nil {
      meeting =
        try near.links(in: context.friends) <= far.links(in: context.friends)
        ? near.widen(in: context.friends, toward: far) : far.widen(in: context.friends, toward: near)
    }
    guard let meeting else { return FriendPath(degrees: nil, path: []) }
    let path = near.wayBack(from: meeting).reversed() + far.wayBack(from: meeting).dropFirst()
    return FriendPath(degrees: path.count - 1, path: Array(path))
  }
}

/// A breadth-first search from one user.
private struct Search {
  /// The frontier: the users that the last step reached.
  private(set) var ring: [UserID]
  /// Each reached user's predecessor on the path. The starting user is their own predecessor.
  private var previous: [UserID: UserID]
  private let avoided: Set<UserID>

  init(from start: UserID, avoiding avoided: Set<UserID>) {
    self.avoided = avoided
    ring = [start]
    previous = [start: start]
  }

  /// How many friendships the next step will read.
  func links(in graph: FriendGraph) throws -> Int {
    try ring.reduce(0) { try $0 + graph.count(.friends, of: $1) }
  }

  /// Expands the frontier by one friendship, and stops at the first user that the other search has reached.
  mutating func widen(in graph: FriendGraph, toward other: Search) throws -> UserID? {
    var next: [UserID] = []
    for user in ring {
      for friend in try graph.friends(of: user) where previous[friend] == nil && !avoided.contains(friend) {
        previous[friend] = user
        if other.previous[friend] != nil { return friend }
        next.append(friend)
      }
    }
    ring = next
    return nil
  }

  func wayBack(from user: UserID) -> [UserID] {
    Array(sequence(first: user) { previous[$0] == $0 ? nil : previous[$0] })
  }
}
