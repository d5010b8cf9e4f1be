import Tallybook

/// Reads FIT activities: a workout for each session, or one from the points of a file that has no session.
struct FIT {
  private typealias Fields = [UInt8: Int]

  /// The numbers that the FIT profile gives messages and their fields.
  private enum Profile {
    static let (fileID, sport, session, record, activity) = (0, 12, 18, 20, 34)
    static let activityFile = 4
    static let (fileType, localTimestamp): (UInt8, UInt8) = (0, 5)
    enum Sport { static let (sport, subSport): (UInt8, UInt8) = (0, 1) }
    enum Record { static let (latitude, longitude, distance): (UInt8, UInt8, UInt8) = (0, 1, 5) }
    enum Session {
      static let (start, sport, subSport): (UInt8, UInt8, UInt8) = (2, 5, 6)
      static let (elapsed, timer, distance, calories): (UInt8, UInt8, UInt8, UInt8) = (7, 8, 9, 11)
    }
  }

  private static let mostSessions = 1000
  private static let mostPoints = 2_000_000

  private var isActivity = true
  private var sessions: [Fields] = []
  private var points: [TrackPoint] = []
  private var kind: WorkoutKind?
  private var offsetMinutes = 0

  /// FIT has no lines, so each row is on the first.
  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows {
    var decoder = try FITDecoder(file.wholeContent())
    let rows = CollectedRows()
    while try decoder.nextFile() {
      var fit = FIT()
      while let message = try decoder.nextMessage() { try fit.take(message) }
      guard fit.isActivity, !fit.sessions.isEmpty || !fit.points.isEmpty else { continue }
      let sessions = fit.sessions.isEmpty ? [[:]] : fit.sessions
      for (index, session) in sessions.enumerated() {
        try rows.append(
          fit.row(session, before: sessions.dropFirst(index + 1).first, options: options, file: file))
      }
      if decoder.isCutShort, let last = fit.afterLastSession {
        try rows.append(last.row([:], before: nil, options: options, file: file))
      }
    }
    if decoder.isCutShort {
      guard rows.rows.contains(where: \.content.isKept) else {
        throw Refusal.invalid(
          "truncated", "The file is cut short, and what is left holds no workout. Export or copy it again.")
      }
      file.note(
        "The file is cut short, so a workout may lack its end. What was recorded before the cut counts.")
    }
    return rows.sorted(orSkipped: "It records no activity. A course, a plan or a setting is no workout.")
  }

  /// The unfinished session that was being recorded when the file ended, after the complete sessions.
  private var afterLastSession: FIT? {
    guard let start = sessions.last?[Profile.Session.start],
      let elapsed = sessions.last?[Profile.Session.elapsed],
      let end = Self.time(start + elapsed / 1000)
    else { return nil }
    var leg = self
    leg.sessions = []
    leg.points = points.filter { $0.time?.seconds(since: end) ?? 0 > 0 }
    let origin = leg.points.lazy.compactMap(\.odometer).first ?? 0
    for index in leg.points.indices { leg.points[index].odometer? -= origin }
    return TrackSummary(leg.points).seconds >= 60 ? leg : nil
  }

  private func row(_ session: Fields, before next: Fields?, options: ImportOptions, file: InputFile) throws
    -> FileRow
  {
    try FileRow(line: 1) {
      try workout(session, before: next, file: file)?.content(line: 1, options: options, file: file)
        ?? .skipped("A session without times is no workout.")
    }
  }

  private mutating func take(_ message: FITDecoder.Message) throws {
    let fields = message.fields
    switch message.number {
    case Profile.fileID: isActivity = fields[Profile.fileType] ?? Profile.activityFile == Profile.activityFile
    case Profile.session: sessions.append(fields)
    case Profile.sport:
      kind = WorkoutKind(fitSport: fields[Profile.Sport.sport], subSport: fields[Profile.Sport.subSport])
    case Profile.record:
      var point = TrackPoint(time: Self.time(fields[FITDecoder.timestampField]))
      point.odometer = fields[Profile.Record.distance].map { Double($0) / 100 }
      if let north = fields[Profile.Record.latitude], let east = fields[Profile.Record.longitude] {
        let degrees = 180 / Double(1 << 31)
        point.position = try? Position(latitude: Double(north) * degrees, longitude: Double(east) * degrees)
      }
      points.append(point)
    case Profile.activity:
      guard let local = fields[Profile.localTimestamp], let utc = fields[FITDecoder.timestampField],
        abs(local - utc) <= 14 * 3600
      else { return }
      offsetMinutes = Int((Double(local - utc) / 900).rounded()) * 15
    default: break
    }
    guard sessions.count <= Self.mostSessions, points.count <= Self.mostPoints else {
      throw Refusal.tooLarge(
        "file_too_large", "A FIT file may have 1,000 sessions and 2,000,000 points at most.")
    }
  }

  private func workout(_ session: Fields, before next: Fields?, file: InputFile) throws -> RecordedWorkout? {
    typealias Field = Profile.Session
    let times = [Field.timer, Field.elapsed].compactMap { session[$0].map { Double($0) / 1000 } }
    var lap = Lap(
      seconds: times.first { $0 > 0 && RecordedWorkout.isPossible(seconds: $0) } ?? times.first,
      meters: session[Field.distance].map { Double($0) / 100 },
      kcal: session[Field.calories].map(Double.init),
      points: sessions.count > 1 ? [] : points)
    for name in lap.dropAbsurdTotals() { file.noteDropped(name, line: 1) }
    let seconds = lap.duration
    guard seconds > 0 else { return nil }
    guard let start = Self.time(session[Field.start]) ?? lap.points.lazy.compactMap(\.time).first else {
      throw RowError("It has no start: the device's clock was not set.")
    }
    // A watch that sets its clock during a session may count past the start of the next.
    let room = Self.time(next?[Field.start])?.seconds(since: start) ?? 0
    let meters = lap.length(after: 0)
    return RecordedWorkout(
      kind: WorkoutKind(fitSport: session[Field.sport], subSport: session[Field.subSport])
        ?? (sessions.count > 1 ? nil : kind),
      start: WrittenTime(clock: start.clock.adding(minutes: offsetMinutes), offsetMinutes: offsetMinutes),
      seconds: room > 0 && seconds > room + 60 ? room : seconds, meters: meters > 0 ? meters : nil,
      kcal: lap.kcal)
  }

  /// Seconds since the last day of 1989. Small numbers count from when the device was switched on.
  private static func time(_ seconds: Int?) -> WrittenTime? {
    guard let seconds, seconds >= 0x1000_0000 else { return nil }
    return WrittenTime(clock: Timestamp(milliseconds: (seconds + 631_065_600) * 1000), offsetMinutes: 0)
  }
}
