import Tallybook

/// What one user has reported of their health, in whole units.
struct Diary {
  struct Workout {
    let kind: WorkoutKind
    let start: Timestamp
    let minutes: Int
    let meters: Int
    var isDeleted = false

    func repeats(_ other: Workout) -> Bool {
      let shared = min(start.adding(minutes: minutes), other.start.adding(minutes: other.minutes))
        .milliseconds(since: max(start, other.start))
      return kind == other.kind && !other.isDeleted && shared > 30_000 * min(minutes, other.minutes)
    }
  }

  /// Steps at an even pace, over some slots of ten minutes.
  struct Sample {
    let source: String
    let slots: [Timestamp]
    let stepsPerSlot: Int
  }

  struct Statement {
    let day: LocalDate
    let at: Timestamp
    let totals: [HealthMetric: Int]
  }

  /// In the order of their arrival.
  var statements: [Statement] = []
  var workouts: [Workout] = []
  var samples: [SampleID: Sample] = [:]
  var deletedSamples: Set<SampleID> = []

  /// Of the three kinds of report, the largest counts.
  func days(of user: UserID) -> [LocalDate: [HealthMetric: Int]] {
    var summed: [LocalDate: [HealthMetric: Int]] = [:]
    for workout in workouts where !workout.isDeleted {
      let day = user.day(at: workout.start)
      summed[day, default: [:]][.exercise, default: 0] += workout.minutes
      summed[day, default: [:]][workout.kind == .cycle ? .cycling : .distance, default: 0] += workout.meters
    }
    let live = samples.filter { !deletedSamples.contains($0.key) }.values
    let watched = Set(live.filter { $0.source == "watch" }.flatMap(\.slots))
    for sample in live {
      for slot in sample.slots where sample.source == "watch" || !watched.contains(slot) {
        summed[user.day(at: slot), default: [:]][.steps, default: 0] += sample.stepsPerSlot
      }
    }
    let stated = statements.sorted { $0.at < $1.at }.reduce(into: [LocalDate: [HealthMetric: Int]]()) {
      $0[$1.day, default: [:]].merge($1.totals) { _, later in later }
    }
    return stated.merging(summed) { $0.merging($1, uniquingKeysWith: max) }
  }
}

extension Community {
  func points(for totals: [HealthMetric: Int], on day: LocalDate) -> Int {
    let stepRate = stepRates.last { $0.from <= day }?.rate ?? 5
    return totals.map { metric, value in
      switch metric {
      case .steps: (value * stepRate + 500) / 1000
      case .distance: 5 * (value / 1000)
      case .cycling: 3 * (value / 1000)
      case .exercise: value
      default: 0
      }
    }.reduce(0, +)
  }
}
