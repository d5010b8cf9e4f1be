import Tallybook

/// Reads Garmin's Training Center XML: a workout for each activity, from the totals of its laps.
final class TCX: XMLHandler {
  private struct Activity {
    var line: Int
    var depth: Int
    var sport: String?
    var start: String?
    var id: String?
    var seconds = 0.0
    var meters = 0.0
    var kcal: Double?
    /// The latest lap, which is counted once it is known whether it is the last.
    var lap = Lap()
  }

  private let options: ImportOptions
  private let file: InputFile
  private let rows = CollectedRows()
  private var activity: Activity?
  private var point = TrackPoint()
  private var latitude: String?

  private init(options: ImportOptions, file: InputFile) { (self.options, self.file) = (options, file) }

  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows {
    let tcx = TCX(options: options, file: file)
    let stream = try XMLStream(file, root: "TrainingCenterDatabase", handler: tcx)
    while try stream.advance() {}
    return tcx.rows.sorted(orSkipped: "It has no activity.")
  }

  func start(_ path: [String], _ attributes: XMLAttributes, line: Int) throws {
    switch path.suffix(2) {
    case ["courses", "course"], ["workouts", "workout"]:
      try rows.append(FileRow(line: line, content: .skipped("A course or a training plan is no workout.")))
    case ["activities", "activity"], ["firstsport", "activity"], ["nextsport", "activity"]:
      activity = Activity(line: line, depth: path.count, sport: attributes["Sport"])
    case ["activity", "lap"]:
      countLap(isLast: false)
      activity?.lap.start = try? WrittenTime(recorded: attributes["StartTime"])
      if activity?.start == nil { activity?.start = attributes["StartTime"] }
    case ["track", "trackpoint"]: (point, latitude) = (TrackPoint(), nil)
    default: break
    }
  }

  func end(_ path: [String], text: () -> String) throws {
    guard let open = activity?.depth else { return }
    guard path.count == open else { return take(path.dropFirst(open), text: text()) }
    countLap(isLast: true)
    if let activity { try rows.append(FileRow(line: activity.line) { try content(of: activity) }) }
    activity = nil
  }

  private func take(_ path: ArraySlice<String>, text: String) {
    // Text that is not a number is dropped like any other impossible value.
    var number: Double? { text.isEmpty ? nil : (try? Double(field: text, "")) ?? .nan }
    // Some devices write their last points after the last lap has closed.
    switch path.first == "lap" && path.dropFirst().first == "track" ? path.dropFirst() : path {
    case ["id"]: activity?.id = text
    case ["lap", "totaltimeseconds"]: activity?.lap.seconds = number
    case ["lap", "distancemeters"]: activity?.lap.meters = number
    case ["lap", "calories"]: activity?.lap.kcal = number
    case ["track", "trackpoint"] where point.time != nil || point.isLocated:
      activity?.lap.points.append(point)
    case ["track", "trackpoint", "time"]: point.time = try? WrittenTime(recorded: text)
    case ["track", "trackpoint", "distancemeters"]: point.odometer = try? Double(field: text, "")
    case ["track", "trackpoint", "position", "latitudedegrees"]: latitude = text
    case ["track", "trackpoint", "position", "longitudedegrees"]:
      point.position = Position(latitude: latitude, longitude: text)
    default: break
    }
  }

  private func countLap(isLast: Bool) {
    guard var sum = activity else { return }
    var lap = exchange(&sum.lap, with: Lap())
    for name in lap.dropAbsurdTotals() { file.noteDropped(name, line: sum.line) }
    let overrun = isLast ? lap.overrun(after: sum.meters) : nil
    sum.seconds += lap.duration + (overrun?.seconds ?? 0)
    sum.meters += lap.length(after: sum.meters) + (overrun?.meters ?? 0)
    if let kcal = lap.kcal { sum.kcal = (sum.kcal ?? 0) + kcal }
    activity = sum
  }

  private func content(of activity: Activity) throws -> FileRow.Content {
    guard activity.seconds > 0 else { return .skipped("An activity without times is no workout.") }
    let workout = RecordedWorkout(
      kind: activity.sport.flatMap(WorkoutKind.init(sport:)),
      start: try WrittenTime(recorded: activity.start ?? activity.id), seconds: activity.seconds,
      meters: activity.meters > 0 ? activity.meters : nil, kcal: activity.kcal)
    return try workout.content(line: activity.line, options: options, file: file)
  }
}
