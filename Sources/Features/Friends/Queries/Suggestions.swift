import TallybookAccounts
import TallybookFeatureKit

extension FriendSuggestionsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<FriendSuggestion> {
    let user = try context.subject(user)
    // Gaps in the list would reveal the user's blocks and requests.
    guard context.speaks(for: user) else {
      throw Refusal.forbidden("not_yours", "Suggestions are for the user alone.")
    }
    let graph = context.friends
    var mutual: [UserID: Int] = [:]
    for friend in try graph.friends(of: user) {
      for candidate in try graph.friends(of: friend) { mutual[candidate, default: 0] += 1 }
    }
    let known = try Set(graph.links.rows(in: .under(user)).map(\.key.third))
      .union(graph.blocks.partners(of: user))
    let strangers = try Array(mutual).filter { candidate, _ in
      try candidate != user && !known.contains(candidate) && !context.bans.contains(candidate)
    }
    let avatars = Avatars(context)
    return try page(
      of: strangers, by: { Triple(Descending($0.value), $0.key.numericLength, $0.key) },
      item: {
        FriendSuggestion(
          user: $0.key, username: try context.accounts.username(of: $0.key), mutual: $0.value,
          avatar: try avatars.of($0.key))
      })
  }
}

extension UserID {
  /// A sort key that puts numeric ids first and in numeric order, such as 414 before 1684.
  fileprivate var numericLength: Int {
    rawValue.utf8.allSatisfy { (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }
      ? rawValue.utf8.count : .max
  }
}
