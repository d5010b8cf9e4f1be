import Tallybook

/// A kind of file that can be imported.
@nonexhaustive
public enum ImportFormat: String, CaseIterable, Sendable {
  /// Pairs of user ids, which become friendships.
  case edges
  /// Fitbit's daily activity, daily sleep or hourly steps, or the export of an account, as CSV.
  case fitbit
  /// Any CSV with a date column and columns named after metrics.
  case activity
  /// `export.xml` or `export.zip` from Apple's Health app.
  case appleHealth = "apple-health"
  /// GPS tracks, which become workouts.
  case gpx
  /// Garmin's Training Center activities, which become workouts.
  case tcx
  /// Questions in Moodle's GIFT.
  case gift
  /// Multiple-choice questions in Aiken.
  case aiken
  /// Questions from the Open Trivia Database's API.
  case opentdb
  /// A history in the Open Pomodoro Format.
  case openPomodoro = "open-pomodoro"
  /// Places in GeoJSON.
  case geojson
  /// Activities in Garmin's FIT, which become workouts.
  case fit
  /// Strava's or Garmin's list of workouts as CSV, or Strava's whole archive as a zip or a folder.
  case workouts
  /// A spreadsheet of questions as CSV, such as Kahoot's.
  case questions

  func reader(of file: InputFile, options: ImportOptions) throws -> any RowReader {
    file.encoding = options.encoding
    return switch self {
    case .edges: try EdgeReader(file, options: options)
    case .fitbit: try FitbitExport(file, options: options)
    case .activity: try TableReader(file, layouts: [.activity], options: options)
    case .appleHealth: try AppleHealthReader(file)
    case .gpx: try GPX.rows(in: file, options: options)
    case .tcx: try TCX.rows(in: file, options: options)
    case .fit: try FIT.rows(in: file, options: options)
    case .workouts:
      try StravaArchive.rows(in: file, options: options) as (any RowReader)?
        ?? WorkoutList(file, options: options)
    case .gift: try GIFT.rows(in: file)
    case .aiken: try Aiken.rows(in: file)
    case .opentdb: try OpenTriviaDB.rows(in: file)
    case .questions: try QuestionSheet.rows(in: file, options: options)
    case .openPomodoro: try OpenPomodoroReader(file)
    case .geojson: try GeoJSON.rows(in: file, options: options)
    }
  }

  /// The feature whose commands this format produces.
  package var feature: Feature {
    switch self {
    case .edges: .friends
    case .fitbit, .activity, .appleHealth, .gpx, .tcx, .fit, .workouts: .health
    case .gift, .aiken, .opentdb, .questions: .quizzes
    case .openPomodoro: .focus
    case .geojson: .places
    }
  }

  /// What `--column` can name.
  var columnRoles: [String] {
    switch self {
    case .edges: EdgeReader.roles.map(\.name)
    case .fitbit: TableLayout.fitbit.flatMap(\.roles).map(\.name)
    case .activity: TableLayout.activity.roles.map(\.name)
    case .workouts: WorkoutList.layout.roles.map(\.name)
    case .questions: QuestionColumns.roles
    case .geojson: ["name"]
    default: []
    }
  }
}
