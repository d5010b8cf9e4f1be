import TallybookLog

/// Lets many callers of one query, such as the top of a board, share the answer until the next commit.
///
/// A query is popular once it is asked twice within a tenth of a second. Answers to other queries are not
/// cached.
package final class PopularAnswers: Sendable {
  private static let window = Duration.milliseconds(100)

  private struct State {
    let end = ContinuousClock.now + PopularAnswers.window
    var asked: Set<Digest> = []
    var cache: AnswerCache?
  }

  private let state = Locked(State())

  package init() {}

  /// Nil if the query is not popular. Otherwise it gives or throws what `reading.answer` would.
  package func answer(_ request: Request, in reading: Reading) -> Result<SharedAnswer, Refusal>? {
    guard let (query, subject) = request.querySubject, let cache = cache(for: subject, at: reading.position)
    else { return nil }
    return Result {
      try request.envelope.checkTime(clock: reading.clock)
      return try cache.answer(query, about: subject, in: reading.context(for: request.envelope)).answer
    }
    .mapError { reading.context(for: request.envelope).reworded(Refusal($0)) }
  }

  private func cache(for subject: Digest, at position: Int) -> AnswerCache? {
    let now = ContinuousClock.now
    return state.withLock { state in
      if now > state.end { state = State() }
      guard !state.asked.insert(subject).inserted else { return nil }
      if state.cache?.position ?? -1 < position {
        state.cache = AnswerCache(at: position, isAtOneMoment: false)
      }
      return state.cache?.position == position ? state.cache : nil
    }
  }
}
