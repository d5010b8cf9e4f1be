import Tallybook

/// An async lock for each caller. A caller's other requests are suspended, so they occupy no threads.
final class KeyedLock: Sendable {
  /// The waiting requests of each caller whose lock is taken.
  private let waiting = Locked<[String: ArraySlice<CheckedContinuation<Void, Never>>]>([:])

  /// Runs `body` at once, unless the holder's lock is taken.
  func ifFree<Result>(for holder: String, _ body: () throws -> Result) rethrows -> Result? {
    guard waiting.withLock({ Self.claim(holder, in: &$0) }) else { return nil }
    defer { leave(holder) }
    return try body()
  }

  func taking<Result>(for holder: String, _ body: () async throws -> Result) async rethrows -> Result {
    await withCheckedContinuation { continuation in
      waiting.withLock {
        Self.claim(holder, in: &$0) ? continuation.resume() : $0[holder]?.append(continuation)
      }
    }
    defer { leave(holder) }
    return try await body()
  }

  private static func claim(
    _ holder: String, in waiting: inout [String: ArraySlice<CheckedContinuation<Void, Never>>]
  ) -> Bool {
    guard waiting[holder] == nil else { return false }
    waiting[holder] = []
    return true
  }

  private func leave(_ holder: String) {
    let next = waiting.withLock { waiting in
      let next = waiting[holder]?.popFirst()
      if next == nil { waiting[holder] = nil }
      return next
    }
    next?.resume()
  }
}
