import Tallybook

/// Reads GPX 1.0 and 1.1. Segments that follow one another closely are one workout, whatever track they are in.
final class GPX: XMLHandler {
  private struct Piece {
    var line: Int
    var kind: WorkoutKind?
    var outing: Outing
  }

  /// A lone fix after which nothing comes for so many seconds is not the start.
  private static let longestWait = 600.0

  private let file: InputFile
  private let rows = CollectedRows()
  private var pieces: [Piece] = []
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
      pieces += Outing.all(in: segment.points).map { Piece(line: segment.line, outing: $0) }
    case ["trk", "trkseg", "trkpt"] where point.time != nil || point.isLocated: segment.points.append(point)
    case ["trk", "trkseg", "trkpt", "time"] where !text().isEmpty:
      point.time = try? WrittenTime(recorded: text())
      if point.time == nil { file.note("Times that are no date and time were left out.") }
    default: break
    }
  }

  private func workouts() -> [Piece] {
    var workouts: [Piece] = []
    let timed = pieces.compactMap { piece in piece.outing.first.map { (piece: piece, start: $0) } }
    for (piece, start) in timed.sorted(by: { $0.start.moment() < $1.start.moment() }) {
      guard let previous = workouts.last, let end = previous.outing.last,
        start.seconds(since: end) <= Outing.longestPause, previous.kind == piece.kind
      else {
        workouts.append(piece)
        continue
      }
      if previous.outing.seconds == 0, start.seconds(since: end) > Self.longestWait {
        // That was a stale fix in a segment of its own.
        workouts[workouts.count - 1] = piece
        continue
      }
      // A track that adds no time to the one before it is a copy.
      if piece.outing.seconds == 0 || piece.outing.last?.seconds(since: end) ?? 0 > 0 {
        workouts[workouts.count - 1].outing.merge(piece.outing)
      }
    }
    var untimed: [Piece] = []
    for piece in pieces where piece.outing.first == nil {
      if workouts.count == 1, workouts[0].outing.isContinued(by: piece.outing) {
        file.note(
          "The track at line \(piece.line) has no times. It joins the workout, and adds its distance.")
        workouts[0].outing.merge(piece.outing)
      } else {
        untimed.append(piece)
      }
    }
    return workouts + untimed
  }

  private func content(of piece: Piece, options: ImportOptions) throws -> FileRow.Content {
    guard let start = piece.outing.first else { return .skipped("A track without times is no workout.") }
    guard piece.outing.seconds >= 1 else {
      return .skipped("Its times do not advance, so they are no real times and it is no workout.")
    }
    let workout = RecordedWorkout(
      kind: piece.kind, start: start, seconds: piece.outing.seconds, meters: piece.outing.meters)
    return try workout.content(line: piece.line, options: options, file: file)
  }
}

extension Outing {
  /// Garmin's units drop the times of the part of an outing that its owner saves. Such a part meets the rest
  /// at one end. A plan is far away, or much longer, or has the same start and finish.
  fileprivate func isContinued(by other: Outing) -> Bool {
    func meet(_ one: Position?, _ another: Position?) -> Bool {
      one.flatMap { another.map($0.meters(to:)) } ?? .infinity < 500
    }
    let isSameWay = meet(origin, other.origin) && meet(destination, other.destination)
    return (meet(destination, other.origin) || meet(other.destination, origin)) && !isSameWay
      && other.meters <= 3 * meters
  }
}
