import Foundation

/// Gathers concurrent sends into groups, on a thread of its own, so that no task ever blocks on a commit.
///
/// Sendable because `condition` guards its state.
final class WriteQueue: @unchecked Sendable {
  static let closed = Refusal(.unavailable, reason: "closed", message: "The book is closed.")
  private static let groupLimit = 1024
  /// After so many commands without a query or a pause, more are expected, and writing the views is put off.
  private static let streamLength = 512
  private static let pause: TimeInterval = 0.005

  private typealias Send = (request: Request, reply: CheckedContinuation<Reply, Never>)

  private let store: Store
  private let condition = NSCondition()
  private var waiting: [Send] = []
  private var isRunning = false
  private var isClosed = false
  private var onStop: [@Sendable () -> Void] = []

  init(_ store: Store) { self.store = store }

  func send(_ request: Request) async -> Reply {
    await withCheckedContinuation { reply in
      condition.withLock {
        guard !isClosed else { return reply.resume(returning: .failure(Self.closed)) }
        waiting.append((request, reply))
        wake()
      }
    }
  }

  /// Takes no more sends, finishes those that wait, closes the store, and then calls `stopped`.
  func close(then stopped: @escaping @Sendable () -> Void) {
    condition.withLock {
      isClosed = true
      onStop.append(stopped)
      wake()
    }
  }

  private func wake() {
    guard !isRunning else { return condition.signal() }
    isRunning = true
    let thread = Thread { self.run() }
    thread.name = "tallybook.writer"
    thread.start()
  }

  /// The sends that wait. None if the book is closed, or none has come by the deadline.
  private func take(until deadline: Date?) -> [Send] {
    condition.withLock {
      while waiting.isEmpty, !isClosed {
        if let deadline { guard condition.wait(until: deadline) else { break } } else { condition.wait() }
      }
      defer { waiting.removeFirst(min(waiting.count, Self.groupLimit)) }
      return Array(waiting.prefix(Self.groupLimit))
    }
  }

  private func run() {
    var streamed = 0
    while true {
      let isStreaming = streamed >= Self.streamLength
      let group = take(until: isStreaming ? Date(timeIntervalSinceNow: Self.pause) : nil)
      if group.isEmpty {
        guard isStreaming else { break }
        store.rest()
        streamed = 0
        continue
      }
      streamed = store.hasBeenRead.exchange(false, ordering: .relaxed) ? 0 : streamed + group.count
      let expectsMore = streamed >= Self.streamLength
      // In parts, one is decided while the one before is flushed.
      let replies = store.perform(
        group.map(\.request), groupSize: expectsMore ? 256 : .max, expectingMore: expectsMore)
      for (entry, reply) in zip(group, replies) { entry.reply.resume(returning: reply) }
    }
    store.close()
    let callbacks = condition.withLock {
      isRunning = false
      defer { onStop = [] }
      return onStop
    }
    for stopped in callbacks { stopped() }
  }
}
