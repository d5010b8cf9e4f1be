import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookQuizzes
import TallybookShows

extension AwardPoints {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    guard board.isRunByStaff else {
      throw Refusal.invalid("earned_board", "Field 'board' must be 'custom:NAME' or 'show:SHOW'.")
    }
    try context.existing(user)
    if case .show(let show) = board {
      try context.require(.shows)
      try context.agenda.existing(show)
      guard try !context.agenda.isDismissed(user, from: show) else {
        throw Refusal.conflict(
          "dismissed", "User '\(user)' was dismissed from show '\(show)'. Admit them first.")
      }
    }
    try context.checkMayTakePart(user, in: board.show)
    guard points != 0 else { return }
    try context.emit(
      PointsAwarded(board: board, user: user, date: context.today(for: user), points: points, reason: reason))
  }
}

extension AwardShow {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> AwardedShow {
    let title = try context.agenda.scheduled(show).title
    guard try !context.has(.quizzes) || !context.questions.hasOpenQuestion(in: show) else {
      throw Refusal.conflict("question_open", "Show '\(show)' has an open question. Close it first.")
    }
    guard try !context.trophies.awardedShows.contains(show) else {
      throw Refusal.conflict(
        "already_awarded", "Show '\(show)' has had its awards. Send show.revoke-awards first.")
    }
    try context.emit(ShowAwarded(show: show, places: placesOrDefault))

    // A tie can be of any size, so the board is read a page at a time.
    var last: RankedPlace?
    repeat {
      let winners = try context.showBoards.board.ranks.listed(in: .all(show.rawValue)).entries(
        after: last, limit: 100
      )
      .prefix { $0.rank <= placesOrDefault }
      for winner in winners where !winner.user.isNameless {
        try context.emit(
          TrophyAwarded(
            show: show, title: title, user: winner.user, rank: winner.rank, points: winner.score))
      }
      last = winners.last?.place
    } while last != nil
    // In a tie, the user who reached the score first ranks higher and takes the better prize.
    if case let places = try context.lastPlaceWithPrize(in: show), places > 0 {
      let first = try context.showBoards.board.ranks.listed(in: .all(show.rawValue)).entries(limit: places)
      try context.awardPrizes(of: show, to: first.map { $0.user.isNameless ? nil : $0.user })
    }
    return AwardedShow(trophies: try context.trophies.showCounts.sum(show))
  }
}

extension RevokeAwards {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try context.agenda.existing(show)
    guard try context.trophies.awardedShows.contains(show) else {
      throw Refusal.conflict("not_awarded", "Show '\(show)' has no awards to revoke.")
    }
    try context.emit(AwardsRevoked(show: show))
    try context.revokePrizes(of: show)
  }
}

extension DecisionContext {
  /// Replaces an expired guest's standing with a nameless row, so that no other rank in the show changes.
  func keepStanding(of user: UserID) throws {
    guard let show = try guests.show(of: user).map({ ShowID($0) }), try haveGuestsExpired(of: show),
      try showBoards.board.ranks.isListed(user),
      case let points = try showBoards.board.points(of: user, in: .all(show.rawValue)), points != 0
    else { return }
    try emit(StandingKept(show: show, points: points))
  }
}
