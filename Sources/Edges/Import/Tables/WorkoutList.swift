import Tallybook

/// Reads a table with a row for each workout, as Strava and Garmin Connect export it.
final class WorkoutList: RowReader {
  struct Entry {
    let row: FileRow
    /// The file in Strava's archive that holds its track.
    var track: String?
    var kind: WorkoutKind?
    /// Whether the row is a workout with a moving time, so that its track need not be read.
    var isComplete = false
  }

  private enum Role {
    static let kind = ColumnRole(
      "kind", "ActivityType WorkoutType ExerciseType SportType sport type kind activity workout")
    static let clock = ColumnRole("clock", "StartTime start TimeOfDay")
    static let title = ColumnRole("title", "title ActivityName WorkoutName exercise name")
    static let track = ColumnRole("file", "Filename")
    static let time = ColumnRole("time", "duration time MovingTime", as: .exercise, needsUnit: true)
    static let elapsed = ColumnRole("elapsed", "ElapsedTime", as: .exercise, needsUnit: true)
    static let distance = ColumnRole("distance", "distance", as: .distance)
    static let energy = ColumnRole("energy", "calories energy", as: .energy)
  }

  static let layout = TableLayout(
    name: "workouts", user: ColumnRole("user", "user UserId username"),
    date: ColumnRole("date", "ActivityDate date StartTime start"),
    measures: [Role.time, Role.elapsed, Role.distance, Role.energy], texts: [Role.kind, Role.track],
    needsAll: false)

  private let file: InputFile
  private let options: ImportOptions
  private let header: TableHeader
  private let isStrava: Bool
  private let kindColumn: Int?
  private let titleColumn: Int?
  private let trackColumn: Int?
  private let userColumn: Int?
  /// The time of day, where it stands apart from the date.
  private let clockColumn: Int?
  /// The minutes of each day that are already taken by workouts without a time of day.
  private var minutesTaken: [LocalDate: Int] = [:]
  private var dates: DateColumn
  private var measures: [String: MeasureColumn] = [:]
  private var owner: TableOwner
  private var body: CSVReader

  init(_ file: InputFile, options: ImportOptions) throws {
    (self.file, self.options) = (file, options)
    file.encoding = options.encoding
    header = try TableHeader(in: file, layouts: [Self.layout], options: options)
    (kindColumn, trackColumn) = try (header.column(Role.kind)?.index, header.column(Role.track)?.index)
    userColumn = try header.column(Self.layout.user)?.index
    let dateColumn = try header.column(Self.layout.date)?.index ?? 0
    clockColumn = header.columns(Role.clock).map(\.index).first { $0 != dateColumn }
    titleColumn = header.columns(Role.title).first?.index
    isStrava = trackColumn != nil || header.cells.contains { $0.folded == "activityid" }
    dates = DateColumn(index: dateColumn, options: options)
    owner = TableOwner(header: header.cells, userColumn: userColumn, options: options)
    body = try header.body(of: file)
    for role in Self.layout.measures { measures[role.name] = try measure(role) }
    guard trackColumn != nil || measures[Role.time.name] != nil || measures[Role.elapsed.name] != nil else {
      throw Refusal.invalid(
        "missing_column",
        "The header on line \(header.line) has no column for a workout's time. Name it with --column time=HEADING."
      )
    }
    try survey()
    body = try header.body(of: file)
  }

  func next() throws -> [FileRow]? { try nextEntry().map { [$0.row] } }

  func nextEntry() throws -> Entry? {
    guard let record = try body.nextRow(below: header) else { return nil }
    let (cells, line) = (record.cells, record.line.number)
    let row = try FileRow(line: line) { try content(of: cells, line: line) }
    guard header.fits(cells) else { return Entry(row: row) }
    return Entry(
      row: row, track: trackColumn.flatMap { cells[$0].trimmed.isEmpty ? nil : cells[$0].trimmed },
      kind: kind(in: cells), isComplete: row.content.isKept && (try? seconds(Role.time, in: cells)) != nil)
  }

  /// Strava gives times in seconds. It gives distances in kilometres and then again in metres, and in its
  /// earliest lists, whose headings are in lower case, only in metres.
  private func measure(_ role: ColumnRole) throws -> MeasureColumn? {
    let all = header.columns(role)
    guard let (index, named) = try isStrava ? largest(of: all) : header.column(role) else { return nil }
    var options = options
    var unit = named
    if isStrava, role.metric != .energy {
      let isInMeters =
        header.cells.count { $0 == header.cells[index] } > 1 || header.cells.contains("distance")
      unit = named ?? (role.metric != .distance ? "s" : isInMeters ? "m" : "km")
      if unit != "km" { options.units = [:] }
    }
    return MeasureColumn(
      role, index: index, heading: header.cells[index].trimmed, unit: unit, options: options)
  }

  /// Among columns with the same heading, the column in the smaller unit. Strava puts it last, but users may
  /// move it.
  private func largest(of columns: [(index: Int, unit: String?)]) throws -> (index: Int, unit: String?)? {
    guard let first = columns.first, let last = columns.last, columns.count > 1 else { return columns.first }
    let rows = try header.body(of: file)
    var lead = 0
    for _ in 0..<100 {
      guard let cells = try rows.nextRow(below: header)?.cells, header.fits(cells),
        let one = try? Double(field: cells[first.index], ""),
        let other = try? Double(field: cells[last.index], "")
      else { continue }
      lead += (one > 100 * other ? 1 : 0) - (other > 100 * one ? 1 : 0)
    }
    return lead > 0 ? first : last
  }

  private func survey() throws {
    while let record = try body.nextRow(below: header) {
      let (cells, line) = (record.cells, record.line.number)
      guard header.fits(cells), let date = WrittenDate(cells[dates.index]) else { continue }
      dates.observe(date, cells[dates.index], line: line)
      owner.observe(cells)
      for (name, column) in measures where name != Role.distance.name || laneMeters(in: cells) == nil {
        measures[name]?.observe(cells[column.index], line: line)
      }
    }
    try dates.settle(needsDay: false)
    let mark = MeasureColumn.sharedMark(of: measures.values)
    for role in Self.layout.measures { try measures[role.name]?.settle(tableMark: mark) }
    try owner.settle(file: file)
  }

  private func content(of cells: [String], line: Int) throws -> FileRow.Content {
    if let skipped = try header.screen(cells, dateColumn: dates.index) { return skipped }
    guard try owner.user(of: cells) ?? options.user == options.user else {
      return .skipped("It is another user's.")
    }
    let seconds = try duration(in: cells, line: line)
    let start = try start(in: cells, lasting: seconds)
    var kind = kind(in: cells)
    if kind == nil, options.kind == nil, let sport = kindColumn.map({ cells[$0].trimmed }), !sport.isEmpty {
      file.note("The sport \(sport.quoted) counts as other, which adds no distance.")
      kind = .other
    }
    let workout = RecordedWorkout(
      kind: kind, start: start, seconds: seconds,
      meters: try laneMeters(in: cells) ?? value(Role.distance, in: cells),
      kcal: try value(Role.energy, in: cells))
    return try workout.content(line: line, options: options, file: file)
  }

  /// The moving time, or the elapsed time where that is absent or can't be true.
  private func duration(in cells: [String], line: Int) throws -> Double {
    let moving = try seconds(Role.time, in: cells)
    if let moving, RecordedWorkout.isPossible(seconds: moving) { return moving }
    guard let seconds = try seconds(Role.elapsed, in: cells) ?? moving else {
      throw RowError("It does not say how long it took.")
    }
    if moving != nil, RecordedWorkout.isPossible(seconds: seconds) { file.noteDropped("time", line: line) }
    return seconds
  }

  /// Workouts without a time of day are placed one after another from midnight, so that they do not look like
  /// duplicates.
  private func start(in cells: [String], lasting seconds: Double) throws -> WrittenTime {
    let date = cells[dates.index]
    var start = try dates.time(date)
    if WrittenDate(date)?.hasClock != true {
      guard let clock = clockColumn.map({ cells[$0].trimmed }), !clock.isEmpty else {
        file.note(
          "Workouts without a time of day start from midnight, and count beside any tracks of theirs.")
        let taken = minutesTaken[start.date] ?? 0
        if RecordedWorkout.isPossible(seconds: seconds) {
          minutesTaken[start.date] = taken + Int((seconds / 60).rounded(.up))
        }
        return start.adding(minutes: taken)
      }
      start = try dates.time(date.trimmed + " " + clock)
    }
    if isStrava { start.offsetMinutes = start.offsetMinutes ?? 0 }
    return start
  }

  private func kind(in cells: [String]) -> WorkoutKind? {
    guard let kindColumn else { return titleColumn.flatMap { WorkoutKind(title: cells[$0]) } }
    return WorkoutKind(sport: cells[kindColumn]) ?? WorkoutKind(title: cells[kindColumn])
  }

  private func value(_ role: ColumnRole, in cells: [String]) throws -> Double? {
    try measures[role.name].flatMap { try $0.value(cells[$0.index]) }
  }

  /// Nil for none or 0. Garmin writes `1:40:00`, `25:37` and `00:28:10.5`.
  private func seconds(_ role: ColumnRole, in cells: [String]) throws -> Double? {
    guard let text = measures[role.name].map({ cells[$0.index].plain }), !text.hasPrefix("--") else {
      return nil
    }
    let clock = text.wholeMatch(of: /(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)/).flatMap { match in
      [match.1 ?? "0", match.2, match.3].reduce(0 as Double?) { sum, part in
        sum.flatMap { sum in Double(part.replacing(",", with: ".")).map { sum * 60 + $0 } }
      }
    }
    return try (clock ?? value(role, in: cells).map { $0 * 60 }).flatMap { $0 > 0 ? $0 : nil }
  }

  /// Strava and Garmin give swims, rows and track runs in whole metres, such as `1,200`, even in a column of
  /// kilometres or miles. If Garmin's list is in miles, its swims are in yards.
  private func laneMeters(in cells: [String]) -> Double? {
    guard let column = measures[Role.distance.name], let sport = kindColumn.map({ cells[$0].folded }),
      ["swim", "track", "rowing"].contains(where: sport.contains), column.factor ?? 1000 >= 1000,
      let digits = cells[column.index].plain.wholeMatch(of: /\d+|[1-9]\d{0,2}(?:[., ]\d{3})+/),
      let length = Double(digits.0.filter(\.isNumber)), length >= 50
    else { return nil }
    return sport.contains("swim") && column.factor ?? 0 > 1000 ? length * 0.9144 : length
  }
}
