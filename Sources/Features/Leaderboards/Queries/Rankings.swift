import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookShows

extension LeaderboardQuery {
  package static let access = Access.users.andGuests.andDisplays

  package func answer(in context: Context) throws -> ResultPage<LeaderboardEntry> {
    let show: ShowID? =
      if case .show(let show) = board, !friendsOrDefault, around == nil { show } else { nil }
    try context.checkDisplay(isOf: show)
    try context.checkGuest(isOf: friendsOrDefault ? nil : board.show)
    let viewer = friendsOrDefault ? try context.user() : nil
    let (points, scope) = try board.resolve(periodOrDefault, date, in: context)
    let centre = try around.map(context.existing)
    if let viewer { return try friendsPage(of: viewer, on: points, in: scope, context) }

    try board.checkIsRecent(scope, in: context)
    if let centre { try board.checkShows(centre, on: points, in: context) }
    let page = try RankingPager(
      points.ranks.visible(in: scope, to: context), anonymous: board.isPersonal ? context.blockedUsers : []
    )
    .page(
      after: after, around: centre.flatMap { try points.ranks.everyone(in: scope).place(of: $0.rawValue) },
      limit: limitOrDefault, in: context)
    // Staff do not approve profile photos, so a moderated show's board shows no photos.
    let isModerated = try board.show.map(context.agenda.existing)?.isModerated == true
    let items = page.rows.map {
      LeaderboardEntry(
        rank: $0.rank, user: $1?.user, username: $1?.username, points: $0.score,
        avatar: isModerated ? nil : $1?.avatar)
    }
    return ResultPage(items: items, total: page.total, next: page.next)
  }

  private func friendsPage(of viewer: UserID, on points: Board, in scope: Board.Scope, _ context: Context)
    throws -> ResultPage<LeaderboardEntry>
  {
    try context.require(.friends)
    let friends = try context.friends.friends(of: viewer).filter {
      try !points.ranks.isSuspended($0) && board.isSharedWithFriends(by: $0, in: context)
    }
    let everyone = points.ranks.everyone(in: scope)
    let circle = try everyone.entries(among: ([viewer] + friends).map(\.rawValue))
    let shown = window(on: circle, after: try after.map(everyone.place(at:)))
    let avatars = Avatars(context)
    let items = try shown.map {
      LeaderboardEntry(
        rank: $0.rank, user: $0.user, username: try context.accounts.username(of: $0.user),
        points: $0.score, avatar: try avatars.of($0.user))
    }
    return ResultPage(
      items: items, total: circle.count,
      next: shown.endIndex < circle.count ? shown.last.map { everyone.cursor(at: $0.place) } : nil)
  }

  private func window(on entries: [RankedEntry], after start: RankedPlace?) -> ArraySlice<RankedEntry> {
    if start == nil, let middle = entries.firstIndex(where: { $0.user == around }) {
      return entries.dropFirst(max(0, min(middle - (limitOrDefault - 1) / 2, entries.count - limitOrDefault)))
        .prefix(limitOrDefault)
    }
    return entries.drop { start?.precedes($0.place) == false }.prefix(limitOrDefault)
  }
}

extension RankQuery {
  package static let access = Access.users.andGuests

  package func answer(in context: Context) throws -> BoardRank {
    try context.checkGuest(isOf: board.show)
    let (points, scope) = try board.resolve(periodOrDefault, date, in: context)
    let user = try context.subject(user)
    let ranks = try points.ranks.visible(in: scope, to: context)
    if !context.speaks(for: user) {
      try board.checkIsRecent(scope, in: context)
      try board.checkShows(user, on: points, in: context)
    }
    let total = try ranks.count()
    guard try context.speaks(for: user) || !points.ranks.isSuspended(user),
      case let score = try points.points(of: user, in: scope), score != 0
    else { return BoardRank(rank: nil, points: 0, total: total) }
    // An unlisted user gets the rank that they would have if they were listed.
    let isCounted = try ranks.place(of: user.rawValue) != nil
    return BoardRank(
      rank: try ranks.rank(of: score), points: score, total: total + (isCounted ? 0 : 1))
  }
}

extension CustomBoardsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<CustomBoard> {
    if featuresOrDefault { return try featureBoards(in: context) }
    let awards = context.awards
    return try page(of: awards.names, in: .all, total: awards.boardCount) { name, _ in
      CustomBoard(
        board: .custom(name), players: try awards.board.ranks.visible(in: .all(name), to: context).count())
    }
  }

  private func featureBoards(in context: Context) throws -> ResultPage<CustomBoard> {
    let boards = try context.views.catalog.boards.map { projection in
      let board = try context.board(ofProjection: projection.name).board
      return try CustomBoard(
        board: .feature(projection.name),
        players: board.ranks.visible(in: .all(""), to: context).count())
    }
    return try page(of: boards, by: \.board.description, item: { $0 })
  }
}
