import TallybookFeatureKit

struct Workout: PackedRow, Equatable {
  var kind: WorkoutKind
  var start: Timestamp
  var date: LocalDate
  var minutes: Amount
  var meters: Amount?
  var kcal: Amount?
  var amendedAt = EditTimes<WorkoutField>()

  var end: Timestamp { start.adding(milliseconds: minutes.thousandths * 60) }

  /// Adds the workout to its day's reports. A `sign` of -1 subtracts the workout.
  func add(to day: inout DayReports, sign: Int) {
    day.workoutCount += sign
    day.workouts[kind == .meditation ? .meditation : .exercise] += sign * minutes.thousandths
    day.workouts[.energy] += sign * (kcal?.thousandths ?? 0)
    if let metric = kind.distanceMetric { day.workouts[metric] += sign * (meters?.thousandths ?? 0) }
  }

  /// Whether two devices have reported the same workout: the kinds are equal, and the two overlap for more
  /// than half of the shorter workout.
  func repeats(_ other: Workout) -> Bool {
    let shared = min(end, other.end).milliseconds(since: max(start, other.start))
    return kind == other.kind && 2 * shared > min(minutes, other.minutes).thousandths * 60
  }
}

extension Workout {
  init(_ event: WorkoutLogged) {
    self.init(
      kind: event.kind, start: event.start, date: event.date, minutes: event.minutes, meters: event.meters,
      kcal: event.kcal)
  }

  /// The workout as it reads after an amendment.
  func amended(by event: WorkoutAmended, at time: Timestamp) -> Workout {
    var new = Workout(
      kind: event.kind, start: event.start, date: event.date, minutes: event.minutes, meters: event.meters,
      kcal: event.kcal, amendedAt: amendedAt)
    new.amendedAt.note(
      event.fields ?? WorkoutField.allCases.filter { new.differs(from: self, in: $0) }, at: time)
    return new
  }

  /// A different local day counts as a different start.
  func differs(from other: Workout, in field: WorkoutField) -> Bool {
    switch field {
    case .kind: kind != other.kind
    case .start: (start, date) != (other.start, other.date)
    case .minutes: minutes != other.minutes
    case .meters: meters != other.meters
    case .kcal: kcal != other.kcal
    }
  }

  mutating func take(_ field: WorkoutField, from other: Workout) {
    switch field {
    case .kind: kind = other.kind
    case .start: (start, date) = (other.start, other.date)
    case .minutes: minutes = other.minutes
    case .meters: meters = other.meters
    case .kcal: kcal = other.kcal
    }
  }
}

extension WorkoutField: NumberedField {
  var index: Int {
    switch self {
    case .kind: 0
    case .start: 1
    case .minutes: 2
    case .meters: 3
    case .kcal: 4
    }
  }
}

extension WorkoutKind {
  var distanceMetric: HealthMetric? {
    switch self {
    case .walk, .run, .hike: .distance
    case .cycle: .cycling
    case .swim, .strength, .yoga, .meditation, .other: nil
    }
  }
}
