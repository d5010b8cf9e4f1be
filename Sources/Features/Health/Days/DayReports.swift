import TallybookFeatureKit

/// What has been reported of one user's day.
struct DayReports: TableValue, Equatable {
  var stated = PerMetric()
  var sampled = PerMetric()
  var workouts = PerMetric()
  var workoutCount = 0

  init() {}

  init(row reader: inout ByteReader) throws {
    stated = try PerMetric(row: &reader)
    sampled = try PerMetric(row: &reader)
    workouts = try PerMetric(row: &reader)
    workoutCount = try Int(row: &reader)
  }

  func write(row writer: inout ByteWriter) {
    stated.write(row: &writer)
    sampled.write(row: &writer)
    workouts.write(row: &writer)
    workoutCount.write(row: &writer)
  }

  /// The largest reported value. The reports describe the same day, so they are not summed.
  func value(of metric: HealthMetric) -> Amount {
    min(Amount(thousandths: max(stated[metric], sampled[metric], workouts[metric])), metric.bound)
  }
}

/// A day as it is stored. A day whose totals were all set to zero has no reports, but keeps its edit times.
struct DayRow: TableValue, Equatable {
  var reports = DayReports()
  var statedAt = EditTimes<HealthMetric>()

  init() {}

  init(row reader: inout ByteReader) throws {
    reports = try DayReports(row: &reader)
    statedAt = try EditTimes(row: &reader)
  }

  func write(row writer: inout ByteWriter) {
    reports.write(row: &writer)
    statedAt.write(row: &writer)
  }
}
