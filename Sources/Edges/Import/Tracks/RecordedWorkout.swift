import Tallybook

/// A workout's totals as a file gives them, before those that can't be true are dropped.
struct RecordedWorkout {
  /// Nil if the file names no known sport.
  var kind: WorkoutKind?
  var start: WrittenTime
  var seconds: Double
  var meters: Double?
  var kcal: Double?
  var zone: Zone?

  static func isPossible(seconds: Double) -> Bool { (0...longest).contains(seconds) }

  static func isPossible(meters: Double, in seconds: Double) -> Bool {
    meters >= 0 && meters <= 10_000 + Pace.topSpeed * seconds
  }

  static func isPossible(kcal: Double, in seconds: Double) -> Bool {
    kcal >= 0 && kcal <= min(Double(HealthMetric.energy.mostInADay), 1000 + seconds)
  }

  /// The row, with the kind that the options give, and a note on each value that is left out.
  func content(line: Int, options: ImportOptions, file: InputFile) throws -> FileRow.Content {
    guard seconds <= Self.longest else {
      throw RowError("It lasts over 25 hours, which is the most for a workout.")
    }
    let named = options.kind ?? kind
    if named == nil {
      file.note(
        "A workout names no known sport, so its kind is other, which adds no distance. "
          + "--kind sets one for all of the file's workouts.")
    }
    func kept(_ value: Double?, _ name: String, if isPossible: (Double) -> Bool) throws -> Amount? {
      guard let value else { return nil }
      if isPossible(value) { return try Amount(measured: value, name) }
      file.noteDropped(name, line: line)
      return nil
    }
    let metric: HealthMetric = [.walk, .run, .hike].contains(named) ? .distance : .cycling
    return .workout(
      WorkoutRow(
        kind: named ?? .other, start: start, minutes: try Amount(measured: seconds / 60, "time"),
        meters: try kept(meters, "distance") {
          Self.isPossible(meters: $0, in: seconds) && $0 <= Double(metric.mostInADay)
        },
        kcal: try kept(kcal, "energy") { Self.isPossible(kcal: $0, in: seconds) }, zone: zone))
  }

  private static let longest = Double(HealthMetric.exercise.mostInADay * 60)
}

extension InputFile {
  func noteDropped(_ name: String, line: Int) {
    note("The \(name) that line \(line) gives a workout can't be true, and was left out.")
  }
}
