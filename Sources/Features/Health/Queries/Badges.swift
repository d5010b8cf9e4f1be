import TallybookAccounts
import TallybookFeatureKit

extension BadgesQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<HealthBadge> {
    let user = try context.healthSubject(user)
    let history = try HealthHistory(of: user, in: context.health)
    let words = Wording(language: try context.accounts.existing(context.caller.user ?? user).language)
    let badges = try Milestone.all.compactMap { milestone in
      try milestone.date(in: history).map {
        HealthBadge(badge: milestone.name, title: words.title(of: milestone), date: $0)
      }
    }
    let granted = try context.grantedBadges.badges(of: user)
    return try page(of: badges + granted, by: { Pair($0.date, $0.badge) }, item: { $0 })
  }
}

/// What a badge is for. These badges are computed from the days and never stored, so they follow every
/// correction.
enum Milestone {
  case day(HealthMetric, Amount)
  case total(HealthMetric, Amount)
  case workouts(Int)
  case activeDays(Int)

  static let all: [Milestone] = [
    .day(.steps, 10_000), .day(.steps, 20_000), .day(.distance, 21_097), .day(.distance, 42_195),
    .day(.cycling, 100_000),
    .total(.steps, 100_000), .total(.steps, 1_000_000), .total(.distance, 100_000),
    .total(.distance, 1_000_000),
    .total(.cycling, 1_000_000), .total(.meditation, 1_000),
    .workouts(1), .workouts(10), .workouts(100),
    .activeDays(3), .activeDays(7), .activeDays(30), .activeDays(100), .activeDays(365),
  ]

  var name: String {
    switch self {
    case .day(let metric, let amount): "\(metric.rawValue)-day-\(amount)"
    case .total(let metric, let amount): "\(metric.rawValue)-total-\(amount)"
    case .workouts(let count): "workouts-\(count)"
    case .activeDays(let count): "streak-\(count)"
    }
  }

  /// The day on which the milestone was first reached; nil if it never was.
  func date(in history: HealthHistory) throws -> LocalDate? {
    switch self {
    case .day(let metric, let amount): try history.firstDay(with: amount, of: metric)
    case .total(let metric, let amount):
      try history.dayOfReaching(
        amount.thousandths, block: { $0.totals[metric] }, day: { $0.value(of: metric).thousandths })
    case .workouts(let count): try history.dayOfReaching(count, block: \.workoutCount, day: \.workoutCount)
    case .activeDays(let count):
      history.runs(of: .active).first { $0.count >= count }?.lowerBound.advanced(by: count - 1)
    }
  }
}
