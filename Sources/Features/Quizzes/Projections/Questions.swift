import TallybookFeatureKit
import TallybookShows

/// The shows' questions, and the deadline of each open question.
package struct Questions: Projection {
  package static let name = "questions"
  package static let version = 2

  /// The names of the lists that index a show's questions.
  enum List: String {
    case added, asked, open

    func of(_ show: ShowID) -> String { "\(rawValue)/\(show)" }
  }

  private(set) var wordings: OrderedTable<QuestionID, Wording>
  private(set) var deadlines: KeySet<Pair<Timestamp, QuestionID>>
  private var questions: Table<QuestionID, Question>

  package init(_ tables: inout Tables) {
    wordings = OrderedTable(of: "question", &tables)
    deadlines = tables.table("deadlines")
    questions = tables.table("questions")
  }

  package static func fold(_ on: Folds<Questions>) {
    on(QuestionAdded.self) { view, event, stamp in
      try view.wordings.add(Wording(event), as: event.question, stamp)
      try view.wordings.file(event.question, under: List.added.of(event.show))
      try view.questions.put(Question(Wording(event), in: event.show), at: event.question)
    }
    on(QuestionUpdated.self) { view, event, _ in try view.reword(event) }
    on(QuestionRekeyed.self) { view, event, _ in
      var wording = try view.wordings.existing(event.question)
      (wording.correct, wording.accepted) = (event.correct, event.accepted)
      try view.reword(wording)
    }
    on(QuestionOpened.self) { view, event, stamp in
      try view.questions.update(event.question) { $0.opened = stamp.at }
      let question = try view.existing(event.question)
      for list in [List.asked, .open] {
        try view.wordings.file(event.question, under: list.of(question.show))
      }
      if let deadline = question.deadline { try view.deadlines.insert(Pair(deadline, event.question)) }
    }
    on(QuestionClosed.self) { view, event, _ in
      try view.dropDeadline(of: event.question)
      try view.questions.update(event.question) { $0.isClosed = true }
      try view.wordings.unfile(event.question, from: List.open.of(event.show))
    }
    on(QuestionWithdrawn.self) { view, event, _ in
      try view.dropDeadline(of: event.question)
      try view.questions.update(event.question) { ($0.opened, $0.isClosed) = (nil, false) }
      for list in [List.asked, .open] { try view.wordings.unfile(event.question, from: list.of(event.show)) }
    }
    on(QuestionsReordered.self) { view, event, _ in try view.wordings.reorder(event.questions) }
    on(QuestionRemoved.self) { view, event, _ in
      try view.dropDeadline(of: event.question)
      try view.questions.remove(event.question)
      try view.wordings.remove(event.question)
    }
  }

  func existing(_ id: QuestionID) throws -> Question {
    guard let question = try questions[id] else {
      throw Refusal.notFound("unknown_question", "There is no question '\(id)'.")
    }
    return question
  }

  package func hasOpenQuestion(in show: ShowID) throws -> Bool {
    try wordings.size(of: List.open.of(show)) > 0
  }

  private mutating func reword(_ wording: Wording) throws {
    try wordings.update(wording.question) { $0 = wording }
    try questions.update(wording.question) { question in
      let old = question
      question = Question(wording, in: old.show)
      (question.opened, question.isClosed) = (old.opened, old.isClosed)
    }
  }

  private mutating func dropDeadline(of id: QuestionID) throws {
    if let deadline = try existing(id).deadline { try deadlines.remove(Pair(deadline, id)) }
  }
}

extension Context {
  package var questions: Questions { view() }
}
