import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension HealthDayQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> HealthDay {
    let user = try context.healthSubject(user)
    let date = try date ?? context.today(for: user)
    let day = try context.health.day(date, of: user)
    let rates = try context.health.schedule[date]
    return HealthDay(date: date, points: rates.points(for: day), metrics: rates.scores(on: day))
  }
}

extension HealthRangeQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> HealthRange {
    let dates = try ClosedRange(
      from: from, to: to, orLast: 7, today: context.today(for: context.subject(user)))
    let user = try context.healthSubject(user)
    let schedule = try context.health.schedule
    var range = HealthRange(points: 0, totals: [:], days: [])
    for date in dates {
      let day = try context.health.day(date, of: user)
      let points = schedule[date].points(for: day)
      range.points += points
      range.days.append(DayPoints(date: date, points: points, metrics: schedule[date].scores(on: day)))
      for metric in HealthMetric.all { range.totals[metric, default: 0] += day.value(of: metric) }
    }
    return range
  }
}

extension ScoringQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ScoringRates {
    let date = try date ?? context.today(for: context.caller.user)
    let millionths = try context.health.schedule[date].millionths
    let rates = HealthMetric.all.map { ($0, Double(millionths[$0]) / Double(Rates.scale)) }
    return ScoringRates(
      date: date, rates: Dictionary(uniqueKeysWithValues: rates),
      rescoringFrom: try context.health.firstUnscoredDay)
  }
}

extension Rates {
  fileprivate func scores(on day: DayReports) -> [HealthMetric: MetricScore] {
    Dictionary(
      uniqueKeysWithValues: HealthMetric.all.map {
        ($0, MetricScore(value: day.value(of: $0), points: points(for: $0, on: day)))
      })
  }
}

extension Context {
  /// The user that a query is about, for data that no other user may read.
  package func privateSubject(_ named: UserID?) throws -> UserID {
    let subject = try subject(named)
    guard speaks(for: subject) else {
      throw Refusal.forbidden("health_private", "Only '\(subject)' may read this.")
    }
    return subject
  }

  /// The user that a health query is about, if the caller may read their data.
  func healthSubject(_ named: UserID?) throws -> UserID {
    let subject = try subject(named)
    if speaks(for: subject) { return subject }
    switch try accounts.existing(subject).healthVisibility {
    case .everyone where try !isBlocked(subject): return subject
    case .friends where try friends.areFriends(user(), subject): return subject
    default:
      throw Refusal.forbidden("health_hidden", "'\(subject)' does not share their health data with you.")
    }
  }
}
