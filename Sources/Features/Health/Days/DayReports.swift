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

  /// The reports describe the same day, so the largest counts, not their sum.
  func value(of metric: HealthMetric) -> Amount {
    min(Amount(thousandths: max(stated[metric], sampled[metric], workouts[metric])), metric.bound)
  }
}

/// A day as it is stored. One whose totals were all stated as zero has no reports, and still has its times.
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
