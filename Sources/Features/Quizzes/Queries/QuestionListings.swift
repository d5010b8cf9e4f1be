import TallybookAccounts
import TallybookFeatureKit
import TallybookShows

extension QuestionsQuery {
  package static let access = Access.users.andGuests.andDisplays

  package func answer(in context: Context) throws -> ResultPage<QuestionListing> {
    try context.checkDisplay(isOf: show, withResults: !openOrDefault)
    try context.checkGuest(isOf: show)
    try context.agenda.existing(show)
    let isStaff = try context.fact { try $0.isStaff }
    let list: Questions.List = openOrDefault ? .open : isStaff ? .added : .asked
    return try context.questions.wordings.page(of: [list.of(show)], for: self) { wording in
      let asked = try context.questions.existing(wording.question)
      let showsKey = isStaff || asked.isClosed
      let own = try context.fact { [question = wording.question] context in
        try context.caller.user.flatMap { try context.answers.all[Pair(question, $0)] }
          .map { OwnAnswer(choice: $0.choice, text: $0.text, points: showsKey ? $0.points : nil) }
      }
      return QuestionListing(
        question: wording.question, state: asked.state, text: wording.text, choices: wording.choices,
        points: wording.points, seconds: wording.seconds, opened: asked.opened, deadline: asked.deadline,
        correct: showsKey ? wording.correct : nil, accepted: showsKey ? wording.accepted : nil,
        answer: own, poll: asked.isPoll ? true : nil)
    }
  }
}

extension OwnAnswer: Hashable {
  /// Hashes the answer's content.
  public func hash(into hasher: inout Hasher) {
    hasher.combine(choice)
    hasher.combine(text)
  }
}

extension QuestionResultsQuery {
  package static let access = Access.users.andGuests.andDisplays

  package func answer(in context: Context) throws -> QuestionResults {
    let asked = try context.questions.existing(question)
    try context.checkDisplay(isOf: asked.show, withResults: true)
    try context.checkGuest(isOf: asked.show)
    guard try asked.isClosed || (asked.isPoll && asked.state == .open) || context.isStaff else {
      throw Refusal.forbidden("not_closed", "The results of question '\(question)' come when it closes.")
    }
    let (wording, answers) = (try context.questions.wordings.existing(question), context.answers)
    return try QuestionResults(
      answers: answers.count(to: question),
      counts: wording.choices.indices.map { try answers.count(of: $0, to: question) },
      correct: wording.correct, accepted: wording.accepted)
  }
}

extension AnswersQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<RecordedAnswer> {
    _ = try context.questions.existing(question)
    let answers = context.answers
    return try page(of: answers.all, in: .under(question), total: answers.count(to: question)) {
      key, answer in
      RecordedAnswer(
        user: key.second, username: try context.accounts.username(of: key.second), choice: answer.choice,
        text: answer.text, at: answer.at, points: answer.points, graded: answer.isGraded)
    }
  }
}

extension AnswerGroupsQuery {
  package static let access = Access.staff

  package func answer(in context: Context) throws -> ResultPage<AnswerGroup> {
    _ = try context.questions.existing(question)
    let groups = Array(try context.answers.typedGroups(of: question))
    func item(_ group: [(user: UserID, answer: Answer)]) -> AnswerGroup {
      let answers = group.map(\.answer)
      return AnswerGroup(
        text: answers.compactMap(\.text).min() ?? "", answers: answers.count,
        points: answers.map(\.points).max() ?? 0, graded: answers.allSatisfy(\.isGraded))
    }
    return try page(of: groups, by: { Pair(-$0.value.count, $0.key.boundedKey) }, item: { item($0.value) })
  }
}

extension Context {
  /// The tally of the show's open question, or of the latest if several are open. Only a poll has `counts`.
  package func openTally(of show: ShowID) throws -> (question: QuestionID, answers: Int, counts: [Int]?)? {
    let open = try questions.wordings.all(in: Questions.List.open.of(show)).map {
      (id: $0.question, asked: try questions.existing($0.question))
    }
    func opening(_ asked: Question) -> Int { asked.opened?.milliseconds ?? 0 }
    guard let (id, asked) = open.max(by: { opening($0.asked) < opening($1.asked) }) else { return nil }
    let counts = asked.isPoll ? try (0..<asked.choices).map { try answers.count(of: $0, to: id) } : nil
    return (id, try answers.count(to: id), counts)
  }
}
