import TallybookFeatureKit

struct Answer: PackedRow {
  let choice: Int?
  let text: String?
  let at: Timestamp
  var points: Int
  var isGraded = false
}

/// Every answer, and how many users picked each choice.
struct Answers: Projection {
  static let name = "answers"
  static let version = 1

  /// The choice number under which answers without a choice are counted.
  private static let noChoice = -1

  private(set) var all: Table<Pair<QuestionID, UserID>, Answer>
  private var counts: Counter<Pair<QuestionID, Int>>
  private var answered: KeySet<Pair<UserID, QuestionID>>

  init(_ tables: inout Tables) {
    all = tables.table("answers")
    counts = tables.table("counts")
    answered = tables.owned("answered")
  }

  static func fold(_ on: Folds<Answers>) {
    on(QuestionAnswered.self) { answers, event, stamp in
      let answer = Answer(choice: event.choice, text: event.text, at: stamp.at, points: event.points)
      try answers.all.put(answer, at: Pair(event.question, event.user))
      try answers.counts.add(1, to: Pair(event.question, event.choice ?? noChoice))
      try answers.answered.insert(Pair(event.user, event.question))
    }
    on(AnswerRescored.self) { answers, event, _ in
      try answers.all.update(Pair(event.question, event.user)) { $0.points = event.points }
    }
    on(AnswerGraded.self) { answers, event, _ in
      try answers.all.update(Pair(event.question, event.user)) {
        ($0.points, $0.isGraded) = (event.points, true)
      }
    }
    on(QuestionRemoved.self) { answers, event, _ in try answers.removeAll(to: event.question) }
    on(QuestionWithdrawn.self) { answers, event, _ in try answers.removeAll(to: event.question) }
  }

  mutating func erase(_ user: UserID) throws {
    try answered.forEach(in: .under(user)) { key, _ in try remove(user, from: key.second) }
  }

  func count(to question: QuestionID) throws -> Int {
    try counts.rows(in: .under(question)).map(\.value).reduce(0, +)
  }

  func count(of choice: Int, to question: QuestionID) throws -> Int { try counts.sum(Pair(question, choice)) }

  /// A question's typed answers, by their canonical form.
  func typedGroups(of question: QuestionID) throws -> [String: [(user: UserID, answer: Answer)]] {
    let typed = try all.rows(in: .under(question)).filter { $0.value.text != nil }
    // Group by spelling first, since most of an audience types one of a few texts and the canonical form is
    // slow to compute.
    let spellings = Dictionary(grouping: typed.map { (user: $0.key.second, answer: $0.value) }) {
      $0.answer.text ?? ""
    }
    return Dictionary(spellings.map { ($0.key.canonicalAnswer, $0.value) }, uniquingKeysWith: +)
  }

  private mutating func removeAll(to question: QuestionID) throws {
    try all.forEach(in: .under(question)) { key, _ in try remove(key.second, from: question) }
  }

  private mutating func remove(_ user: UserID, from question: QuestionID) throws {
    guard let answer = try all.take(Pair(question, user)) else { return }
    try counts.add(-1, to: Pair(question, answer.choice ?? Self.noChoice))
    try answered.remove(Pair(user, question))
  }
}

extension Context {
  var answers: Answers { view() }
}
