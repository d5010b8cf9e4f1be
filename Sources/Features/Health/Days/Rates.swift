import TallybookFeatureKit

/// The points that each metric earns.
struct Rates: Equatable {
  static let scale = 1_000_000

  /// Millionths of a point for each whole unit, or for each whole kilometre of a distance.
  var millionths = PerMetric()

  static let standard = Rates().replacing([
    .steps: 5_000, .distance: 5 * scale, .cycling: 3 * scale, .energy: 200_000, .exercise: scale,
    .stand: 30_000, .meditation: scale,
  ])

  func replacing(_ changes: [HealthMetric: Int]) -> Rates {
    var rates = self
    for (metric, rate) in changes { rates.millionths[metric] = rate }
    return rates
  }

  /// Truncates the value to whole units, multiplies by the rate, and rounds half up.
  func points(for metric: HealthMetric, on day: DayReports) -> Int {
    let units = day.value(of: metric).whole / (metric == .distance || metric == .cycling ? 1000 : 1)
    return (units * millionths[metric] + Self.scale / 2) / Self.scale
  }

  func points(for day: DayReports) -> Int { HealthMetric.all.reduce(0) { $0 + points(for: $1, on: day) } }
}

/// Which rates hold on which days.
struct RateSchedule: TableValue, Equatable {
  private struct Period: Equatable {
    let first: LocalDate
    let rates: Rates
  }

  /// The changes of rates in order of date, without repeats. The standard rates hold until the first change.
  private var periods: [Period] = []

  init() {}

  init(row reader: inout ByteReader) throws {
    while !reader.isAtEnd {
      periods.append(
        Period(first: try LocalDate(row: &reader), rates: Rates(millionths: try PerMetric(row: &reader))))
    }
  }

  func write(row writer: inout ByteWriter) {
    for period in periods {
      period.first.write(row: &writer)
      period.rates.millionths.write(row: &writer)
    }
  }

  subscript(date: LocalDate) -> Rates { periods.last { $0.first <= date }?.rates ?? .standard }

  /// The schedule with some rates replaced on `first` and on every later day.
  func replacing(_ changes: [HealthMetric: Int], from first: LocalDate) -> RateSchedule {
    var schedule = RateSchedule()
    for start in Set(periods.map(\.first) + [first]).sorted() {
      let rates = start < first ? self[start] : self[start].replacing(changes)
      if rates != schedule[start] { schedule.periods.append(Period(first: start, rates: rates)) }
    }
    return schedule
  }

  /// The ranges of days on which another schedule has different rates. The last range may be open-ended.
  func differences(from other: RateSchedule) -> [(first: LocalDate, last: LocalDate?)] {
    let starts = Set((periods + other.periods).map(\.first)).sorted()
    let ends: [LocalDate?] = starts.dropFirst().map { $0.advanced(by: -1) } + [nil]
    return zip(starts, ends).filter { self[$0.0] != other[$0.0] }.map { (first: $0, last: $1) }
  }
}
