import Tallybook

extension Simulation {
  func addQuestion() throws {
    let question = Community.Question(
      show: someShow(), correct: random.int(0...2), seconds: random.int(5...30))
    let command = AddQuestion(
      question: QuestionID(index: model.questions.count), show: ShowID(index: question.show), text: "Which?",
      choices: ["A", "B", "C"], correct: [question.correct], seconds: question.seconds)
    let caller = mostlyTheOperator()
    let isMuted = caller.user.map { model.isMuted($0, at: book.now) } ?? false
    if try accepts(
      command, as: caller, forbidden: !model.isStaff(caller) || isMuted,
      conflict: model.shows[question.show].isCancelled)
    {
      model.questions.append(question)
    }
  }

  func open() throws {
    try withQuestion(preferring: \.isUnopened) { id, question in
      let conflict = question.opened != nil || model.shows[question.show].isCancelled
      if try acceptsFromStaff(OpenQuestion(question: id), notFound: question.isRemoved, conflict: conflict) {
        question.opened = book.now
      }
    }
  }

  /// Answers come in bursts.
  func answer() throws { for _ in 1...3 { try answerOnce() } }

  private func answerOnce() throws {
    try withQuestion(preferring: \.isOpen) { id, question in
      let (user, choice) = (someUser(at: question.show), random.chance(95) ? random.int(0...2) : 3)
      let elapsed = question.opened.map(book.now.milliseconds(since:)) ?? 0
      if try accepts(
        AnswerQuestion(question: id, choice: choice), as: .user(user),
        invalid: choice == 3 && !question.isRemoved, notFound: question.isRemoved,
        forbidden: !model.attends(user, question.show) || model.isStaff(.user(user)),
        conflict: !question.isOpen || question.answers[user] != nil || elapsed > 1000 * question.seconds)
      {
        question.answers[user] = (choice, elapsed, nil)
      }
    }
  }

  func close() throws {
    try withQuestion(preferring: \.isOpen) { id, question in
      if try acceptsFromStaff(
        CloseQuestion(question: id), notFound: question.isRemoved, conflict: !question.isOpen)
      {
        question.isClosed = true
      }
    }
  }

  /// Each deadline gets a tick of its own, so that a step changes a score once.
  func tick() throws {
    let due = model.questions.enumerated().compactMap { index, question in
      question.isOpen ? question.opened.map { (index: index, at: $0.adding(seconds: question.seconds)) } : nil
    }
    let first = due.filter { $0.at < book.now }.min { $0.at < $1.at }
    let time = first?.at.adding(milliseconds: 1) ?? book.now
    guard due.count(where: { $0.at == first?.at }) <= 1, try accepts(Tick(), as: .operator, at: time) else {
      return
    }
    if let first { model.questions[first.index].isClosed = true }
    for user in model.users { model.completePomodoros(of: user, by: time) }
  }

  func grade() throws {
    try withQuestion(preferring: \.isAnswered) { id, question in
      let (user, points) = (
        random.pick(question.answers.keys.sorted() + [someUser()]), 50 * random.int(0...2)
      )
      let caller = mostlyTheOperator()
      let isStaff = model.isStaff(caller)
      if try accepts(
        GradeAnswer(question: id, user: user, points: points), as: caller,
        notFound: isStaff && (question.isRemoved || question.answers[user] == nil),
        forbidden: !isStaff || caller == .user(user))
      {
        question.answers[user]?.grade = points
      }
    }
  }

  func rekey() throws {
    try withQuestion(preferring: \.isAnswered) { id, question in
      let correct = random.int(0...2)
      if try acceptsFromStaff(RekeyQuestion(question: id, correct: [correct]), notFound: question.isRemoved) {
        question.correct = correct
      }
    }
  }

  func remove() throws {
    try withQuestion(preferring: \.isAnswered) { id, question in
      if try acceptsFromStaff(RemoveQuestion(question: id), notFound: question.isRemoved) {
        question.isRemoved = true
      }
    }
  }

  func mostlyTheOperator() -> Caller { random.chance(80) ? .operator : .user(someUser()) }

  /// Makes a move on a recent question, mostly one that suits it.
  private func withQuestion(
    preferring suits: KeyPath<Community.Question, Bool>,
    _ move: (QuestionID, inout Community.Question) throws -> Void
  ) throws {
    let isChoosy = random.chance(80)
    let candidates = model.questions.indices.filter { !isChoosy || model.questions[$0][keyPath: suits] }
    guard let index = recent(of: candidates, last: 3) else { return }
    var question = model.questions[index]
    try move(QuestionID(index: index), &question)
    model.questions[index] = question
  }
}
