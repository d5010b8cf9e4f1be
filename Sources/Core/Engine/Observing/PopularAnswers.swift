import Synchronization
import TallybookLog

/// Lets a crowd that asks for one thing, such as the top of a board, share the answer for as long as nothing commits.
///
/// A query counts as popular from the second time that it is asked within a tenth of a second. Others are not kept.
package final class PopularAnswers: Sendable {
  private static let window = Duration.milliseconds(100)

  private struct State {
    let end = ContinuousClock.now + PopularAnswers.window
    var asked: Set<Digest> = []
    var cache: AnswerCache?
  }

  private let state = Mutex(State())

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
