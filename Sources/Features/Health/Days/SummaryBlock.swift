import TallybookFeatureKit

/// A summary of 64 of a user's days, about six blocks to a year. Records, streaks and badges are read from
/// these blocks. So a report updates all three by changing one row, and a correction reads 64 days at most.
struct SummaryBlock: TableValue, Equatable {
  static let length = 64

  private(set) var totals = PerMetric()
  private(set) var bests = PerMetric()
  /// For each metric, the earliest day with the best value, as an offset from the block's first day.
  private(set) var bestDays = PerMetric()
  /// A bit for each day on which the metric's goal was met.
  private var goalDays = PerMetric()
  private var activeDays = 0
  private(set) var workoutCount = 0

  init() {}

  init(row reader: inout ByteReader) throws {
    totals = try PerMetric(row: &reader)
    bests = try PerMetric(row: &reader)
    bestDays = try PerMetric(row: &reader)
    goalDays = try PerMetric(row: &reader)
    activeDays = try Int(row: &reader)
    workoutCount = try Int(row: &reader)
  }

  func write(row writer: inout ByteWriter) {
    totals.write(row: &writer)
    bests.write(row: &writer)
    bestDays.write(row: &writer)
    goalDays.write(row: &writer)
    activeDays.write(row: &writer)
    workoutCount.write(row: &writer)
  }

  /// The days of the block that holds a date.
  static func dates(around date: LocalDate) -> ClosedRange<LocalDate> {
    let first = date.advanced(by: -offset(of: date))
    return first...first.advanced(by: length - 1)
  }

  private static func offset(of date: LocalDate) -> Int { date.ordinal & (length - 1) }

  func counts(_ date: LocalDate, for streak: StreakKind) -> Bool {
    (streak.goal.map { goalDays[$0.metric] } ?? activeDays) & 1 << Self.offset(of: date) != 0
  }

  /// Whether a change lowers the value of a best day. The block must then be recomputed from all of its days.
  func losesBest(on date: LocalDate, to new: DayReports) -> Bool {
    HealthMetric.all.contains {
      bestDays[$0] == Self.offset(of: date) && new.value(of: $0) < bests[amount: $0]
    }
  }

  /// Updates the block for a change to one day. Call it only if `losesBest` is false for that change.
  mutating func change(_ date: LocalDate, from old: DayReports, to new: DayReports) {
    let offset = Self.offset(of: date)
    workoutCount += new.workoutCount - old.workoutCount
    for metric in HealthMetric.all {
      let value = new.value(of: metric).thousandths
      totals[metric] += value - old.value(of: metric).thousandths
      if value > bests[metric] || value == bests[metric] && offset < bestDays[metric] {
        bests[metric] = value
        bestDays[metric] = offset
      }
    }
    func mark(_ days: inout Int, _ isMet: Bool) { days = isMet ? days | 1 << offset : days & ~(1 << offset) }
    mark(&activeDays, StreakKind.activities.contains { new.value(of: $0) > 0 })
    for (metric, target) in StreakKind.goals { mark(&goalDays[metric], new.value(of: metric) >= target) }
  }
}

extension StreakKind {
  /// The metrics of which any amount makes a day active.
  static let activities = HealthMetric.all.filter { $0 != .water && $0 != .sleep }
  static let goals = allCases.compactMap(\.goal)

  var goal: (metric: HealthMetric, target: Amount)? {
    switch self {
    case .active: nil
    case .steps: (.steps, 10_000)
    case .exercise: (.exercise, 30)
    case .meditation: (.meditation, 10)
    case .water: (.water, 2_000)
    case .sleep: (.sleep, 420)
    }
  }
}
