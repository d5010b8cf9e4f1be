import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookShows

extension LeaderboardQuery {
  private typealias Entry = RankedEntry<Board.Scope, UserID>

  package static let access = Access.users.andDisplays

  package func answer(in context: Context) throws -> ResultPage<LeaderboardEntry> {
    let show: ShowID? =
      if case .show(let show) = board, !friendsOrDefault, around == nil { show } else { nil }
    try context.checkDisplay(isOf: show)
    let viewer = friendsOrDefault ? try context.user() : nil
    let (points, scope) = try board.resolve(periodOrDefault, date, in: context)
    let centre = try around.map(context.existing)
    if let viewer { return try friendsPage(of: viewer, on: points, in: scope, context) }

    try board.checkIsRecent(scope, in: context)
    if let centre { try board.checkShows(centre, on: points, in: context) }
    let pager = try RankingPager(
      points.ranks.visible(in: context), in: scope, anonymous: board.isPersonal ? context.blockedUsers : [])
    return try pager.page(
      self, around: centre.flatMap { try points.ranks.place(of: $0, in: scope) }, in: context
    ) {
      LeaderboardEntry(rank: $0.rank, user: $1?.user, username: $1?.username, points: $0.score)
    }
  }

  private func friendsPage(of viewer: UserID, on points: Board, in scope: Board.Scope, _ context: Context)
    throws -> ResultPage<LeaderboardEntry>
  {
    let friends = try context.friends.friends(of: viewer).filter {
      try !points.ranks.isSuspended($0) && board.isSharedWithFriends(by: $0, in: context)
    }
    let circle = try points.ranks.entries(among: [viewer] + friends, in: scope)
    let shown = try window(on: circle, in: scope)
    let items = try shown.map {
      LeaderboardEntry(
        rank: $0.rank, user: $0.member, username: try context.accounts.username(of: $0.member),
        points: $0.score)
    }
    return ResultPage(
      items: items, total: circle.count,
      next: shown.endIndex < circle.count ? shown.last.map { PageCursor(key: $0.place) } : nil)
  }

  private func window(on entries: [Entry], in scope: Board.Scope) throws -> ArraySlice<Entry> {
    if after == nil, let middle = entries.firstIndex(where: { $0.member == around }) {
      return entries.dropFirst(max(0, min(middle - (limitOrDefault - 1) / 2, entries.count - limitOrDefault)))
        .prefix(limitOrDefault)
    }
    let start: RankedPlace<Board.Scope, UserID>? = try after?.key(in: .under(scope))
    let passed = start?.keyBytes ?? []
    return entries.drop { !passed.lexicographicallyPrecedes($0.place.keyBytes) }.prefix(limitOrDefault)
  }
}

extension RankQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> BoardRank {
    let (points, scope) = try board.resolve(periodOrDefault, date, in: context)
    let user = try context.subject(user)
    let ranks = try points.ranks.visible(in: context)
    if !context.speaks(for: user) {
      try board.checkIsRecent(scope, in: context)
      try board.checkShows(user, on: points, in: context)
    }
    let total = try ranks.count(in: scope)
    guard try context.speaks(for: user) || !points.ranks.isSuspended(user),
      case let score = try points.points(of: user, in: scope), score != 0
    else { return BoardRank(rank: nil, points: 0, total: total) }
    // A user who is not listed is ranked as if they were.
    let isCounted = try ranks.standing(of: user, in: scope) != nil
    return BoardRank(
      rank: try ranks.rank(of: score, in: scope), points: score, total: total + (isCounted ? 0 : 1))
  }
}

extension CustomBoardsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<CustomBoard> {
    let awards = context.awards
    let ranks = try awards.board.ranks.visible(in: context)
    return try page(of: awards.names, in: .all, total: awards.boardCount) { name, _ in
      CustomBoard(board: .custom(name), players: try ranks.count(in: .all(name)))
    }
  }
}
