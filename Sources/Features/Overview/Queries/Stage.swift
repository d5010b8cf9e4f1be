import TallybookAccounts
import TallybookFeatureKit
import TallybookLeaderboards
import TallybookNotifications
import TallybookQuizzes
import TallybookShows

extension StageQuery {
  package static let access = Access.users.andGuests.andDisplays

  /// The whole audience shares one result. To keep updates rare, admissions and quiz answers do not change that
  /// result; only a poll's votes do.
  package func answer(in context: Context) throws -> ShowStage {
    try context.checkDisplay(isOf: show, withResults: true)
    try context.checkGuest(isOf: show)
    let details = try context.agenda.existing(show)
    let isAudience = try context.fact { [show] context in
      guard let user = context.caller.user, try !context.isStaff else { return false }
      guard try context.agenda.isAdmitted(user, to: show) else {
        throw Refusal.forbidden("not_admitted", "Only those admitted to show '\(show)' see its stage.")
      }
      return true
    }
    let tally = try context.openTally(of: show).flatMap {
      isAudience && $0.counts == nil
        ? nil : StageTally(question: $0.question, answers: $0.answers, counts: $0.counts)
    }
    let announcement = try context.latestAnnouncement(to: show).map {
      StageAnnouncement(announcement: $0.announcement, text: $0.text, at: $0.at)
    }
    // Winners who have since been banned are left out, as they are on the board.
    let won = try context.wonPrizes(of: show).filter { try !context.bans.contains($0.winner) }
    let podium = try context.trophies.first(20, of: show).filter { try !context.bans.contains($0.user) }.map {
      trophy in
      try PodiumPlace(
        rank: trophy.rank, user: trophy.user, username: context.username(of: trophy.user),
        points: trophy.points,
        prizes: won.filter { $0.winner == trophy.user && $0.prize.place != nil }.map(\.prize.title),
        at: trophy.at)
    }
    let draw = try won.last { $0.prize.place == nil }.map {
      try StageDraw(
        prize: $0.prize.prize, title: $0.prize.title, image: $0.prize.image, user: $0.winner,
        username: context.username(of: $0.winner), at: $0.at)
    }
    return try ShowStage(
      title: details.title, moderated: details.isModerated, locked: details.isLocked,
      wallClosed: details.isWallClosed, audience: isAudience ? nil : context.agenda.audienceSize(of: show),
      announcement: announcement, tally: tally, podium: podium, draw: draw)
  }
}
