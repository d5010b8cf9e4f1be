import Tallybook

/// A command of the show night's play, from the tab-separated line that the peers read.
struct Line: Sendable {
  /// Says whether the command was new to the book.
  let send: @Sendable (Book) async throws -> Bool
  /// The operator opens and closes questions, so the users' answers must not overtake these.
  let isOperators: Bool

  init?(_ text: Substring.UTF8View) {
    let cells = text.split(separator: UInt8(ascii: "\t"), omittingEmptySubsequences: false)
      .map { String(Substring($0)) }
    guard cells.count > 4, let at = Int(cells[3]), let command = Self.command(cells[1], Array(cells[4...]))
    else { return nil }
    let (id, caller) = (cells[0], cells[2].isEmpty ? Caller.operator : .user(UserID(cells[2])))
    func sender(of command: some BookCommand) -> @Sendable (Book) async throws -> Bool {
      { try await !$0.send(command, as: caller, id: id, at: Timestamp(milliseconds: at)).isDuplicate }
    }
    send = sender(of: command)
    isOperators = cells[2].isEmpty
  }

  private static func command(_ name: String, _ fields: [String]) -> (any BookCommand)? {
    switch (name, fields.count) {
    case ("post.publish", 2): return FeedID(fields[0]).map { PublishPost(feed: $0, text: fields[1]) }
    case ("quiz.answer", 2): return AnswerQuestion(question: QuestionID(fields[0]), choice: Int(fields[1]))
    case ("question.open", 1): return OpenQuestion(question: QuestionID(fields[0]))
    case ("question.close", 1): return CloseQuestion(question: QuestionID(fields[0]))
    case ("pomodoro.interrupt", 2):
      return InterruptionKind(rawValue: fields[0]).map {
        InterruptPomodoro(kind: $0, note: fields[1].isEmpty ? nil : fields[1])
      }
    case ("workout.log", 5):
      guard let kind = WorkoutKind(rawValue: fields[0]), let start = Int(fields[1]),
        let minutes = Amount(fields[2])
      else { return nil }
      return LogWorkout(
        kind: kind, start: Timestamp(milliseconds: start), minutes: minutes, meters: Amount(fields[3]),
        kcal: Amount(fields[4]))
    default: return nil
    }
  }
}
