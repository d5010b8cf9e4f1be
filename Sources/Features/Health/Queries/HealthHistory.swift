import TallybookAccounts
import TallybookFeatureKit

extension HealthRecordsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> HealthRecords {
    HealthRecords(records: try HealthHistory(of: context.healthSubject(user), in: context.health).records)
  }
}

extension StreaksQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<HealthStreak> {
    let user = try context.healthSubject(user)
    let history = try HealthHistory(of: user, in: context.health)
    let today = try context.today(for: user)
    return try page(
      of: Array(StreakKind.allCases.enumerated()), by: \.offset,
      item: { history.streak($0.element, on: today) })
  }
}

/// All of one user's days, read through their summary blocks.
struct HealthHistory {
  private let user: UserID
  private let diary: HealthDiary
  private let blocks: [(dates: ClosedRange<LocalDate>, summary: SummaryBlock)]

  init(of user: UserID, in diary: HealthDiary) throws {
    self.user = user
    self.diary = diary
    blocks = try diary.blocks.rows(in: .under(user)).map { (SummaryBlock.dates(around: $0.second), $1) }
  }

  var workoutCount: Int { blocks.reduce(0) { $0 + $1.summary.workoutCount } }

  var records: [HealthMetric: HealthRecord] {
    var records: [HealthMetric: HealthRecord] = [:]
    for (dates, block) in blocks {
      for metric in HealthMetric.all where block.bests[amount: metric] > records[metric]?.value ?? 0 {
        records[metric] = HealthRecord(
          value: block.bests[amount: metric], date: dates.lowerBound.advanced(by: block.bestDays[metric]))
      }
    }
    return records
  }

  func best(_ metric: HealthMetric, before date: LocalDate) throws -> Amount {
    let whole = blocks.filter { $0.dates.upperBound < date }.map { $0.summary.bests[amount: metric] }
    let rest = try diary.reportedDays(SummaryBlock.dates(around: date), of: user).filter { $0.date < date }
    return (whole + rest.map { $0.day.value(of: metric) }).max() ?? 0
  }

  /// The unbroken runs of days, in order.
  func runs(of kind: StreakKind) -> [ClosedRange<LocalDate>] {
    var runs: [ClosedRange<LocalDate>] = []
    for (dates, block) in blocks {
      for date in dates where block.counts(date, for: kind) {
        if let last = runs.last, last.upperBound.advanced(by: 1) == date {
          runs[runs.count - 1] = last.lowerBound...date
        } else {
          runs.append(date...date)
        }
      }
    }
    return runs
  }

  /// A run that includes yesterday is still current, since today is not over.
  func streak(_ kind: StreakKind, on today: LocalDate) -> HealthStreak {
    let runs = runs(of: kind)
    let current = runs.last { $0.overlaps(today.advanced(by: -1)...today) }
    let longest = runs.max { $0.count < $1.count }
    return HealthStreak(
      streak: kind, target: kind.goal?.target,
      current: current.map { ($0.lowerBound...min($0.upperBound, today)).count } ?? 0,
      longest: longest?.count ?? 0, from: longest?.lowerBound, to: longest?.upperBound)
  }

  func firstDay(with target: Amount, of metric: HealthMetric) throws -> LocalDate? {
    guard let block = blocks.first(where: { $0.summary.bests[amount: metric] >= target }) else {
      return nil
    }
    return try diary.reportedDays(block.dates, of: user).first { $0.day.value(of: metric) >= target }?.date
  }

  /// The day on which a running sum reached `target`. The closures give each block's and each day's
  /// contribution.
  func dayOfReaching(_ target: Int, block: (SummaryBlock) -> Int, day: (DayReports) -> Int) throws
    -> LocalDate?
  {
    var missing = target
    for (dates, summary) in blocks {
      guard block(summary) >= missing else {
        missing -= block(summary)
        continue
      }
      for reported in try diary.reportedDays(dates, of: user) {
        missing -= day(reported.day)
        if missing <= 0 { return reported.date }
      }
    }
    return nil
  }
}
