import Tallybook

/// One record of a file, as a reader understood it.
struct FileRow: Equatable, Sendable {
  enum Content: Equatable, Sendable {
    case friendship(UserID, UserID)
    /// A day's totals. Without a user, they are those of the user that the options name.
    case day(UserID?, LocalDate, [HealthMetric: Amount], series: String = "activity")
    case sample(UserID?, SampleRow)
    case workout(WorkoutRow)
    case question(QuestionRow)
    case pomodoro(PomodoroRow)
    case place(PlaceRow)
    /// Sound, but nothing that a book keeps.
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
  /// The row that `read` gives, or an unreadable one if it finds a flaw.
  init(line: Int, reading read: () throws -> Content) throws {
    do {
      self.init(line: line, content: try read())
    } catch let flaw as Flaw {
      self.init(line: line, content: .unreadable(flaw.reason))
    }
  }
}

/// What is wrong with one row. What is wrong with a whole file is a `Refusal`.
struct Flaw: Error {
  let reason: String

  init(_ reason: String) { self.reason = reason }
}

struct SampleRow: Equatable, Sendable {
  var source: String
  var metric: HealthMetric
  var start: WrittenTime
  var end: WrittenTime
  var value: Amount
  /// Another name under which an earlier import may have sent it.
  var alias: String?
  /// Whether its offsets are those of the day of the export, and not of its own day.
  var isExported = false
  /// Where it was recorded, if the file says so apart from the offsets.
  var zone: Zone?
}

struct WorkoutRow: Equatable, Sendable {
  var kind: WorkoutKind
  var start: WrittenTime
  var minutes: Amount
  var meters: Amount?
  var kcal: Amount?
  /// Where it was recorded, if the file says so apart from the offset.
  var zone: Zone?
}

struct QuestionRow: Equatable, Sendable {
  var text: String
  var choices: [String] = []
  var correct: [Int] = []
  var accepted: [String] = []
  var seconds: Int?
}

struct PomodoroRow: Equatable, Sendable {
  var start: WrittenTime
  var minutes: Int
  var note: String?
}

struct PlaceRow: Equatable, Sendable {
  /// What makes it the same place in another file. An OpenStreetMap id stays when the place is edited.
  var identity: [String]
  var name: String?
  var category: String
  var position: Position
  var address: String?
}
