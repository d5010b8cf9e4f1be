import TallybookFeatureKit
import TallybookShows

/// The fields needed to score an answer. The wording is stored separately, since every answer reads this row.
struct Question: PackedRow {
  let show: ShowID
  /// How many choices there are; 0 if the answer is text.
  let choices: Int
  let correct: [Int]
  /// The correct texts, in their canonical form.
  let accepted: [String]
  let points: Int
  let seconds: Int?
  var opened: Timestamp?
  var isClosed = false

  init(_ wording: Wording, in show: ShowID) {
    self.show = show
    choices = wording.choices.count
    correct = wording.correct
    accepted = wording.accepted.map(\.canonicalAnswer)
    points = wording.points
    seconds = wording.seconds
  }

  var state: QuestionState { isClosed ? .closed : opened == nil ? .unopened : .open }

  /// A poll has no points and no answer key to reveal, so its counts are public while it is open.
  var isPoll: Bool { choices > 0 && correct.isEmpty && points == 0 }

  /// The last moment at which an answer is in time.
  var deadline: Timestamp? { seconds.flatMap { opened?.adding(seconds: $0) } }

  /// The points for an answer. With a time limit, a correct answer earns all the points in the first half
  /// second, falling to half of them at the limit.
  func score(choice: Int?, text: String?, at time: Timestamp) -> Int {
    guard choice.map(correct.contains) ?? text.map({ accepted.contains($0.canonicalAnswer) }) ?? false else {
      return 0
    }
    guard let seconds, let elapsed = opened.map(time.milliseconds(since:)), elapsed >= 500 else {
      return points
    }
    let span = 2000 * seconds
    return (points * (span - elapsed) + span / 2) / span
  }
}

/// A question as staff wrote it. Its latest update event holds exactly these fields.
typealias Wording = QuestionUpdated

extension Wording: TableValue {
  init(_ added: QuestionAdded) {
    self.init(
      question: added.question, text: added.text, choices: added.choices, correct: added.correct,
      accepted: added.accepted, points: added.points, seconds: added.seconds)
  }
}

/// Refuses an answer key that does not fit a question with this many choices.
func requireKey(correct: [Int], accepted: [String], toFit choices: Int) throws {
  guard correct.allSatisfy({ $0 < choices }) else {
    throw Refusal.invalid(
      "choice_out_of_range", "Field 'correct' must count the \(choices) 'choices' from 0.")
  }
  guard accepted.isEmpty || choices == 0 else {
    throw Refusal.invalid(
      "wrong_kind_of_key", "Field 'accepted' is for questions without 'choices'. Use 'correct'.")
  }
}
