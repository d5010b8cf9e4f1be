import Tallybook

/// One record of a file, as a reader understood it.
struct FileRow: Equatable, Sendable {
  enum Content: Equatable, Sendable {
    case friendship(UserID, UserID)
    /// A day's totals. A nil user means the user in the options.
    case day(UserID?, LocalDate, [HealthMetric: Amount], series: String = "activity")
    case sample(UserID?, SampleRow)
    case workout(WorkoutRow)
    case question(QuestionRow)
    case pomodoro(PomodoroRow)
    case place(PlaceRow)
    /// A valid record of a kind that a book does not store.
    case skipped(String)
    case unreadable(String)

    /// Whether it becomes a command.
    var isKept: Bool {
      switch self {
      case .skipped, .unreadable: false
      default: true
      }
    }
  }

  var line: Int
  var content: Content
}

extension FileRow {
  /// The row that `read` returns, or an unreadable row if `read` throws a `RowError`.
  init(line: Int, reading read: () throws -> Content) throws {
    do {
      self.init(line: line, content: try read())
    } catch let rowError as RowError {
      self.init(line: line, content: .unreadable(rowError.reason))
    }
  }
}

/// An error in one row. An error in a whole file is a `Refusal`.
struct RowError: Error {
  let reason: String

  init(_ reason: String) { self.reason = reason }
}

struct SampleRow: Equatable, Sendable {
  var source: String
  var metric: HealthMetric
  var start: WrittenTime
  var end: WrittenTime
  var value: Amount
  /// Another source name under which an earlier import may have sent this sample.
  var alias: String?
  /// Whether the UTC offsets are those of the export's date instead of the sample's date.
  var isExported = false
  /// The zone in which the sample was recorded, if the file names one.
  var zone: Zone?
}

struct WorkoutRow: Equatable, Sendable {
  var kind: WorkoutKind
  var start: WrittenTime
  var minutes: Amount
  var meters: Amount?
  var kcal: Amount?
  /// The zone in which the workout was recorded, if the file names one.
  var zone: Zone?
}

struct QuestionRow: Equatable, Sendable {
  var text: String
  var choices: [String] = []
  var correct: [Int] = []
  var accepted: [String] = []
  var seconds: Int?
  var points: Int?
}

struct PomodoroRow: Equatable, Sendable {
  var start: WrittenTime
  var minutes: Int
  var note: String?
}

struct PlaceRow: Equatable, Sendable {
  /// The values that identify this place across files. An OpenStreetMap id survives edits to the place.
  var identity: [String]
  var name: String?
  var category: String
  var position: Position
  var address: String?
}
