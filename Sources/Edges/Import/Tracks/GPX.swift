import Tallybook

/// Reads GPX 1.0 and 1.1. Segments that follow one another closely are one workout, whatever track they are in.
final class GPX: XMLHandler {
  private struct TrackPart {
    var line: Int
    var kind: WorkoutKind?
    var summary: TrackSummary
  }

  /// A single fix that is followed by this many seconds of silence does not count as the start.
  private static let longestWait = 600.0

  private let file: InputFile
  private let rows = CollectedRows()
  private var pieces: [TrackPart] = []
  private var title: String?
  private var track: (firstPiece: Int, type: String?, name: String?) = (0, nil, nil)
  private var segment: (line: Int, points: [TrackPoint]) = (0, [])
  private var point = TrackPoint()

  private init(_ file: InputFile) { self.file = file }

  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows {
    let gpx = GPX(file)
    let stream = try XMLStream(file, root: "gpx", handler: gpx)
    while try stream.advance() {}
    for piece in gpx.workouts() {
      try gpx.rows.append(FileRow(line: piece.line) { try gpx.content(of: piece, options: options) })
    }
    return gpx.rows.sorted(orSkipped: "It has no track, so it is no workout.")
  }

  func start(_ path: [String], _ attributes: XMLAttributes, line: Int) throws {
    switch path.dropFirst() {
    case ["rte"]: try rows.append(FileRow(line: line, content: .skipped("A planned route is no workout.")))
    case ["trk"]: track = (pieces.count, nil, nil)
    case ["trk", "trkseg"]: segment = (line, [])
    case ["trk", "trkseg", "trkpt"]:
      point = TrackPoint()
      point.position = Position(latitude: attributes["lat"], longitude: attributes["lon"])
      if point.position == nil { file.note("Points without a possible position add no distance.") }
    default: break
    }
  }

  func end(_ path: [String], text: () -> String) {
    switch path.dropFirst() {
    case ["name"], ["metadata", "name"]: title = text()
    case ["trk", "type"]: track.type = text()
    case ["trk", "name"]: track.name = text()
    case ["trk"]:
      let kind = WorkoutKind(trackType: track.type ?? "", names: [track.name, title].compactMap(\.self))
      for index in track.firstPiece..<pieces.count { pieces[index].kind = kind }
    case ["trk", "trkseg"]:
      pieces += TrackSummary.all(in: segment.points).map { TrackPart(line: segment.line, summary: $0) }
    case ["trk", "trkseg", "trkpt"] where point.time != nil || point.isLocated: segment.points.append(point)
    case ["trk", "trkseg", "trkpt", "time"] where !text().isEmpty:
      point.time = try? WrittenTime(recorded: text())
      if point.time == nil { file.note("Times that are no date and time were left out.") }
    default: break
    }
  }

  private func workouts() -> [TrackPart] {
    var workouts: [TrackPart] = []
    let timed = pieces.compactMap { piece in piece.summary.first.map { (piece: piece, start: $0) } }
    for (piece, start) in timed.sorted(by: { $0.start.moment() < $1.start.moment() }) {
      guard let previous = workouts.last, let end = previous.summary.last,
        start.seconds(since: end) <= TrackSummary.longestPause, previous.kind == piece.kind
      else {
        workouts.append(piece)
        continue
      }
      if previous.summary.seconds == 0, start.seconds(since: end) > Self.longestWait {
        // That was a stale fix in a segment of its own.
        workouts[workouts.count - 1] = piece
        continue
      }
      // A track that adds no time to the one before it is a copy.
      if piece.summary.seconds == 0 || piece.summary.last?.seconds(since: end) ?? 0 > 0 {
        workouts[workouts.count - 1].summary.merge(piece.summary)
      }
    }
    var untimed: [TrackPart] = []
    for piece in pieces where piece.summary.first == nil {
      if workouts.count == 1, workouts[0].summary.isContinued(by: piece.summary) {
        file.note(
          "The track at line \(piece.line) has no times. It joins the workout, and adds its distance.")
        workouts[0].summary.merge(piece.summary)
      } else {
        untimed.append(piece)
      }
    }
    return workouts + untimed
  }

  private func content(of piece: TrackPart, options: ImportOptions) throws -> FileRow.Content {
    guard let start = piece.summary.first else { return .skipped("A track without times is no workout.") }
    guard piece.summary.seconds >= 1 else {
      return .skipped("Its times do not advance, so they are no real times and it is no workout.")
    }
    let workout = RecordedWorkout(
      kind: piece.kind, start: start, seconds: piece.summary.seconds, meters: piece.summary.meters)
    return try workout.content(line: piece.line, options: options, file: file)
  }
}

extension TrackSummary {
  /// Garmin devices drop the times from the part of a track that the owner saves. Such a part meets the rest
  /// at one end. A planned route differs: it is far away, or much longer, or has the same start and finish.
  fileprivate func isContinued(by other: TrackSummary) -> Bool {
    func meet(_ one: Position?, _ another: Position?) -> Bool {
      one.flatMap { another.map($0.meters(to:)) } ?? .infinity < 500
    }
    let isSameWay = meet(origin, other.origin) && meet(destination, other.destination)
    return (meet(destination, other.origin) || meet(other.destination, origin)) && !isSameWay
      && other.meters <= 3 * meters
  }
}
