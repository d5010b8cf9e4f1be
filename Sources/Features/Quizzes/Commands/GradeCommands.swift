import TallybookAccounts
import TallybookFeatureKit

extension GradeAnswer {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    _ = try context.questions.existing(question)
    guard let answer = try context.answers.all[Pair(question, context.existing(user))] else {
      throw Refusal.notFound("no_answer", "User '\(user)' has not answered question '\(question)'.")
    }
    guard context.caller != .user(user) else {
      throw Refusal.forbidden("own_answer", "Other staff must grade your own answer.")
    }
    if answer.isGraded, answer.points == points { return }
    try context.emit(AnswerGraded(question: question, user: user, points: points))
  }
}

extension GradeAnswerGroup {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> GradedAnswerGroup {
    _ = try context.questions.existing(question)
    guard let group = try context.answers.typedGroups(of: question)[text.canonicalAnswer] else {
      throw Refusal.notFound("no_answer", "Nobody has answered question '\(question)' with this text.")
    }
    let changed = group.filter {
      context.caller != .user($0.user) && !($0.answer.isGraded && $0.answer.points == points)
    }
    // The order of these events breaks ties on the board, so the earliest answer is graded first.
    for (user, _) in changed.sorted(by: { ($0.answer.at, $0.user) < ($1.answer.at, $1.user) }) {
      try context.emit(AnswerGraded(question: question, user: user, points: points))
    }
    return GradedAnswerGroup(graded: changed.count)
  }
}

extension RekeyQuestion {
  private static let mostChangesListed = 1000

  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> RekeyedQuestion {
    guard correct != nil || accepted != nil else {
      throw Refusal.invalid("key_required", "Give field 'correct' or field 'accepted'.")
    }
    let old = try context.questions.wordings.existing(question)
    let (correct, accepted) = (correct ?? old.correct, accepted ?? old.accepted)
    try requireKey(correct: correct, accepted: accepted, toFit: old.choices.count)
    guard (correct, accepted) != (old.correct, old.accepted) else {
      return RekeyedQuestion(rescored: 0, changes: [])
    }
    if accepted != old.accepted { try context.checkNotMuted() }
    try context.emit(QuestionRekeyed(question: question, correct: correct, accepted: accepted))

    // Each new score is sealed under the key of the user who answered. Unchanged scores get an event too.
    // Otherwise the log would reveal who picked which choice, even after an erasure.
    let asked = try context.questions.existing(question)
    var rescored = 0
    var changes: [RescoredAnswer] = []
    for (key, answer) in try context.answers.all.rows(in: .under(question)) where !answer.isGraded {
      let points = asked.score(choice: answer.choice, text: answer.text, at: answer.at)
      try context.emit(AnswerRescored(question: question, user: key.second, points: points))
      guard points != answer.points else { continue }
      rescored += 1
      guard changes.count < Self.mostChangesListed else { continue }
      changes.append(
        RescoredAnswer(
          user: key.second, username: try context.accounts.username(of: key.second), oldPoints: answer.points,
          newPoints: points))
    }
    return RekeyedQuestion(rescored: rescored, changes: changes)
  }
}
