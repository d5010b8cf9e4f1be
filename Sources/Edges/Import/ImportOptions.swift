import Tallybook

/// The target of an import, and settings that its files do not state. Each property is an option of
/// `tally import`.
public struct ImportOptions: Sendable {
  /// How to read a date such as `04/12/2016`.
  @nonexhaustive
  public enum DateOrder: String, CaseIterable, Sendable {
    /// 4 December.
    case dayFirst = "day-first"
    /// 12 April.
    case monthFirst = "month-first"
  }

  /// The decimal separator.
  public enum DecimalMark: String, CaseIterable, Sendable {
    /// `1,234.5`
    case point
    /// `1.234,5`
    case comma
  }

  /// What several rows for one day mean.
  @nonexhaustive
  public enum SameDay: String, CaseIterable, Sendable {
    /// The rows are parts of the day, and are added up.
    case sum
    /// The last row replaces the others.
    case last
  }

  /// The user who owns the data, if the file names no user.
  public var user: UserID?
  /// Whether to register the users that are unknown, each with the username `user` and the id.
  public var createUsers = false
  /// The show that gets the questions.
  public var show: ShowID?
  /// The order of day and month, where a table leaves it in doubt.
  public var dates: DateOrder?
  /// The decimal mark, where a table leaves it in doubt.
  public var decimal: DecimalMark?
  /// The units, such as `km` or `kJ`, of a table's columns that do not name theirs.
  public var units: [HealthMetric: String] = [:]
  /// The heading or number of the column for a role such as `date` or `steps`, or `none` to do without it.
  public var columns: [String: String] = [:]
  /// The zone for times that give none, in place of the user's home zone.
  public var zone: Zone?
  /// The kind of all workouts in tracks and lists, overriding the file. Workouts imported before are amended
  /// too.
  public var kind: WorkoutKind?
  /// The category of all places, in place of what their tags say.
  public var category: String?
  /// What several rows for one day mean, where they differ.
  public var sameDay: SameDay?
  /// The encoding, such as `windows-1251`, of text that has no byte-order mark. By default UTF-8.
  public var encoding: String?
  /// The time limit of all questions, in place of what a spreadsheet says.
  public var seconds: Int?
  /// Whether each question's choices are put in a random order.
  public var shuffles = true

  /// Creates the default options.
  public init() {}

  /// Refuses missing options, and options that the format would silently ignore.
  package func validate(for format: ImportFormat) throws {
    let days: [ImportFormat] = [.fitbit, .activity]
    let tables = days + [.workouts]
    let tracks: [ImportFormat] = [.gpx, .tcx, .fit, .workouts]
    let personal = tracks + [.appleHealth, .openPomodoro]
    let quizzes: [ImportFormat] = [.gift, .aiken, .opentdb, .questions]
    let flags: [(name: String, isGiven: Bool, formats: [ImportFormat])] = [
      ("user", user != nil, days + personal), ("show", show != nil, quizzes),
      ("create-users", createUsers, days + personal + [.edges]), ("zone", zone != nil, days + personal),
      ("dates", dates != nil, tables), ("decimal", decimal != nil, tables), ("unit", !units.isEmpty, tables),
      ("column", !columns.isEmpty, ImportFormat.allCases.filter { !$0.columnRoles.isEmpty }),
      ("kind", kind != nil, tracks), ("category", category != nil, [.geojson]),
      ("same-day", sameDay != nil, days),
      ("encoding", encoding != nil, ImportFormat.allCases.filter { $0 != .fit }),
      ("seconds", seconds != nil, quizzes), ("no-shuffle", !shuffles, quizzes),
    ]
    func require(_ holds: Bool, _ message: @autoclosure () -> String) throws {
      guard holds else { throw Refusal.invalid("bad_option", message()) }
    }
    for flag in flags where flag.isGiven {
      try require(flag.formats.contains(format), "Format \(format.rawValue) has no use for --\(flag.name).")
    }
    try require(user != nil || !personal.contains(format), "Say whose data it is with --user.")
    try require(show != nil || !quizzes.contains(format), "Say which show gets the questions with --show.")
    try require(user?.rawValue.isID != false, "Option --user takes \(String.idRule).")
    try require(show?.rawValue.isID != false, "Option --show takes \(String.idRule).")
    for (metric, unit) in units {
      let usual = metric.usualUnits.joined(separator: ", ")
      try require(
        metric.factor(of: unit) != nil, "\(unit.quoted) is no unit of \(metric.rawValue), such as \(usual).")
    }
    try require((1...86_400).contains(seconds ?? 1), "Option --seconds takes a number from 1 to 86400.")
    if let encoding {
      try require(
        Transcoder(from: encoding) != nil,
        "\(encoding.quoted) is no known encoding, such as windows-1252, windows-1251 or shift_jis.")
    }
    let roles = format.columnRoles
    for role in columns.keys {
      try require(
        roles.contains(role), "No column has the role \(role.quoted).\(role.suggestion(among: roles))")
    }
  }
}
