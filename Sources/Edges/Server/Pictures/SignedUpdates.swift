import Synchronization
import Tallybook

/// Forwards a live query's answers with signed picture URLs, and resends the last answer before its URLs
/// expire.
final class SignedUpdates: Sendable {
  private struct State {
    /// The last answer, if it has a picture.
    var answer: SharedAnswer?
    var renewal: Task<Void, Never>?
    var hasEnded = false
  }

  private let links: PictureLinks
  private let deliver: @Sendable (EventStream.Event) -> Void
  private let state = Mutex(State())

  init(_ links: PictureLinks, deliver: @escaping @Sendable (EventStream.Event) -> Void) {
    (self.links, self.deliver) = (links, deliver)
  }

  func send(_ answer: SharedAnswer) { state.withLock { send(answer, &$0) } }

  func end() {
    state.withLock { state in
      state.renewal?.cancel()
      state = State(hasEnded: true)
    }
  }

  private func send(_ answer: SharedAnswer, _ state: inout State) {
    guard !state.hasEnded else { return }
    guard let line = links.signing(answer) else {
      state.answer = nil
      return deliver(EventStream.Event(data: answer.line, version: answer.digest))
    }
    state.answer = answer
    deliver(EventStream.Event(data: line, version: Version(digest: answer.digest, expiry: links.expiry)))
    guard state.renewal == nil else { return }
    state.renewal = Task.detached { [self] in
      while (try? await Task.sleep(for: links.timeToRenewal)) != nil {
        self.state.withLock { state in if let answer = state.answer { send(answer, &state) } }
      }
    }
  }

  private struct Version: Hashable {
    let digest: Digest
    let expiry: Int
  }
}
