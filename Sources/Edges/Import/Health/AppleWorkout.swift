import Tallybook

/// The totals of a `Workout`: its own attributes until iOS 15, and `WorkoutStatistics` since.
struct AppleWorkout {
  private struct Quantity {
    var value: String
    var unit: String?

    /// Text that is not a number is dropped like any other impossible value.
    var number: Double { (try? Double(field: value, "")) ?? .nan }
  }

  /// Where a total may stand, from the most trusted place to the least.
  private enum Origin: CaseIterable { case attribute, statistics, part }

  var zone: Zone?
  private let sport: String
  private let start: String?
  private let end: String?
  private let duration: Quantity?
  private var quantities: [(origin: Origin, metric: HealthMetric, quantity: Quantity)] = []

  init(_ attributes: XMLAttributes) {
    sport = attributes["workoutActivityType"] ?? ""
    start = attributes["startDate"]
    end = attributes["endDate"]
    duration = attributes["duration"].map { Quantity(value: $0, unit: attributes["durationUnit"] ?? "min") }
    add(.attribute, .distance, attributes["totalDistance"], attributes["totalDistanceUnit"])
    add(.attribute, .energy, attributes["totalEnergyBurned"], attributes["totalEnergyBurnedUnit"])
  }

  /// Adds a `WorkoutStatistics` element. The statistics of a part, such as an interval, overlap the workout's own.
  mutating func add(_ statistics: XMLAttributes, isOfPart: Bool) {
    let type = statistics["type"]?.folded ?? ""
    let metric: HealthMetric? =
      type.hasSuffix("activeenergyburned") ? .energy : type.contains("identifierdistance") ? .distance : nil
    if let metric { add(isOfPart ? .part : .statistics, metric, statistics["sum"], statistics["unit"]) }
  }

  func content(line: Int, file: InputFile) throws -> FileRow.Content {
    let start = try WrittenTime(field: start, "startDate")
    let name = sport.folded.trimmingPrefix("hkworkoutactivitytype")
    let kind = name == "mindandbody" ? .meditation : WorkoutKind(sport: String(name)) ?? .other
    let workout = RecordedWorkout(
      kind: kind, start: start, seconds: try seconds(from: start, line: line, file: file),
      meters: try total(.distance),
      kcal: try total(.energy), zone: zone)
    return try workout.content(line: line, options: ImportOptions(), file: file)
  }

  /// The workout's duration, or the time from start to end if the duration is missing or impossible.
  private func seconds(from start: WrittenTime, line: Int, file: InputFile) throws -> Double {
    if let duration {
      let seconds = try 60 * HealthMetric.exercise.converted(duration.number, from: duration.unit)
      if RecordedWorkout.isPossible(seconds: seconds) { return seconds }
      file.noteDropped("time", line: line)
    }
    return try WrittenTime(field: end, "endDate").seconds(since: start)
  }

  private mutating func add(_ origin: Origin, _ metric: HealthMetric, _ value: String?, _ unit: String?) {
    guard let value, !value.isEmpty, quantities.count < 10_000 else { return }
    quantities.append((origin, metric, Quantity(value: value, unit: unit)))
  }

  private func total(_ metric: HealthMetric) throws -> Double? {
    let totals = try Origin.allCases.compactMap { origin -> Double? in
      let found = quantities.filter { $0.origin == origin && $0.metric == metric }.map(\.quantity)
      let values = try found.map {
        try metric.converted($0.number, from: $0.unit)
      }
      return found.isEmpty ? nil : values.reduce(0, +)
    }
    return totals.first { $0 > 0 } ?? totals.first
  }
}
