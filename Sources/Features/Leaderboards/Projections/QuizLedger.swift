import TallybookFeatureKit
import TallybookQuizzes
import TallybookShows

/// Each answer's points. They are added to the board only when the question closes, so the board reveals no
/// answers early.
struct QuizLedger {
  private var points: Counter<Pair<QuestionID, UserID>>
  /// The keys of `points`, by user.
  private var earners: KeySet<Pair<UserID, QuestionID>>
  private var closed: Table<QuestionID, ShowID>

  init(_ tables: inout Tables) {
    points = tables.table("quiz.points")
    earners = tables.owned("quiz.earners")
    closed = tables.table("quiz.closed")
  }

  mutating func record(_ earned: Int, for user: UserID, answering question: QuestionID) throws {
    guard earned != 0 else { return }
    try points.put(earned, at: Pair(question, user))
    try earners.insert(Pair(user, question))
  }

  mutating func correct(to earned: Int, for user: UserID, answering question: QuestionID) throws -> Credit? {
    guard try points.sum(Pair(question, user)) != earned else { return nil }
    let before = try forget(user, answering: question)
    try record(earned, for: user, answering: question)
    return try closed[question].map { Credit(earned - before, to: user, in: $0) }
  }

  mutating func close(_ question: QuestionID, of show: ShowID) throws -> [Credit] {
    try closed.put(show, at: question)
    return try points.rows(in: .under(question)).map { Credit($0.value, to: $0.key.second, in: show) }
  }

  mutating func remove(_ question: QuestionID) throws -> [Credit] {
    let show = try closed.take(question)
    return try points.rows(in: .under(question)).compactMap { key, _ in
      let before = try forget(key.second, answering: question)
      return show.map { Credit(-before, to: key.second, in: $0) }
    }
  }

  mutating func erase(_ user: UserID) throws {
    try earners.forEach(in: .under(user)) { key, _ in try points.remove(Pair(key.second, user)) }
  }

  /// Removes an answer, and returns the points that it earned.
  private mutating func forget(_ user: UserID, answering question: QuestionID) throws -> Int {
    try earners.remove(Pair(user, question))
    return try points.take(Pair(question, user)) ?? 0
  }
}
