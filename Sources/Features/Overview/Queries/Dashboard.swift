import TallybookAccounts
import TallybookFeatureKit
import TallybookFocus
import TallybookFriends
import TallybookHealth
import TallybookLeaderboards

extension DashboardQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> UserDashboard {
    let user = try context.privateSubject(user)
    let today = try context.today(for: user)

    func summary(of period: BoardPeriod, from first: LocalDate, to last: LocalDate) throws -> DashboardPeriod
    {
      let health = try RankQuery(board: .health, period: period, date: today, user: user).answer(in: context)
      let focus = try RankQuery(board: .focus, period: period, date: today, user: user).answer(in: context)
      return DashboardPeriod(
        from: first, to: last, points: health.points, healthRank: health.rank, pomodoros: focus.points,
        focusRank: focus.rank,
        totals: try HealthRangeQuery(user: user, from: first, to: last).answer(in: context).totals)
    }
    return try UserDashboard(
      today: summary(of: .day, from: today, to: today),
      week: summary(of: .week, from: today.monday, to: today.monday.advanced(by: 6)),
      pendingRequests: context.friends.count(.received, of: user),
      timer: FocusTimerQuery(user: user).answer(in: context))
  }
}
