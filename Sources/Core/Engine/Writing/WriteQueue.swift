import Foundation

/// Gathers concurrent sends into groups, on a thread of its own, so that no task ever blocks on a commit.
///
/// Sendable because `condition` guards its state, but for `taken`, which is the thread's own.
final class WriteQueue: @unchecked Sendable {
  static let closed = Refusal(.unavailable, reason: "closed", message: "The book is closed.")
  private static let groupLimit = 1024
  /// After so many commands without a query or a pause, more are expected, and writing the views is put off.
  private static let streamLength = 512
  private static let pause: TimeInterval = 0.005
  /// So many senders then take turns in two halves: one is decided while the other is flushed. After some turns
  /// the lock is let go, and a half is waited for only about as long as a flush takes.
  private static let turns = (senders: 32, most: 16, patience: 0.0003 as TimeInterval)

  private typealias Send = (request: Request, reply: CheckedContinuation<Reply, Never>)

  private let store: Store
  private let condition = NSCondition()
  private var waiting: [Send] = []
  /// How many must wait for the thread to be woken.
  private var wanted = 1
  /// The sends that are being committed.
  private var taken: [Send] = []
  private var isRunning = false
  private var isClosed = false
  private var onStop: [@Sendable () -> Void] = []

  init(_ store: Store) { self.store = store }

  func send(_ request: Request) async -> Reply {
    await withCheckedContinuation { reply in
      condition.withLock {
        guard !isClosed else { return reply.resume(returning: .failure(Self.closed)) }
        waiting.append((request, reply))
        if waiting.count == wanted || !isRunning { wake() }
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

  private func run() {
    var streamed = 0
    while true {
      let wasStreaming = streamed >= Self.streamLength
      let count = wait(for: 1, atMost: wasStreaming ? Self.pause : nil)
      if count == 0 {
        guard wasStreaming else { break }
        store.rest()
        streamed = 0
        continue
      }
      streamed = store.hasBeenRead.exchange(false, ordering: .relaxed) ? 0 : streamed + count
      let isStreaming = streamed >= Self.streamLength
      // A node may answer only once it lets go of the shared log.
      if isStreaming, count >= Self.turns.senders, store.node == nil {
        commitInTurns(of: (count + 1) / 2)
      } else {
        answer(
          store.perform(Array(take(count)), groupSize: isStreaming ? 256 : .max, expectingMore: isStreaming))
      }
    }
    store.close()
    let callbacks = condition.withLock {
      isRunning = false
      defer { onStop = [] }
      return onStop
    }
    for stopped in callbacks { stopped() }
  }

  private func commitInTurns(of half: Int) {
    var (turns, answered) = (0, 0)
    let source = GroupSource { [self] in
      turns += 1
      guard turns < Self.turns.most, !store.hasBeenRead.load(ordering: .relaxed) else { return nil }
      let count = wait(for: max(1, answered), atMost: Self.turns.patience)
      return count == 0 ? nil : take(min(count, max(answered, (count + taken.count + 1) / 2)))
    } landed: { [self] replies in
      answered = replies.count
      answer(replies)
    }
    do { try store.stream(take(half), then: source) } catch {
      answer(taken.map { _ in .failure(Refusal(error)) })
    }
    // A group may have ended early.
    condition.withLock { waiting.insert(contentsOf: taken, at: 0) }
    taken = []
  }

  /// Waits until so many sends wait, the time is up or the book is closed, and gives how many do.
  private func wait(for count: Int, atMost time: TimeInterval?) -> Int {
    condition.withLock {
      let deadline = time.map(Date.init(timeIntervalSinceNow:))
      wanted = count
      while waiting.count < count, !isClosed {
        if let deadline { guard condition.wait(until: deadline) else { break } } else { condition.wait() }
      }
      return waiting.count
    }
  }

  private func take(_ count: Int) -> ArraySlice<Request> {
    let group = condition.withLock {
      defer { waiting.removeFirst(min(count, Self.groupLimit)) }
      return Array(waiting.prefix(min(count, Self.groupLimit)))
    }
    taken += group
    return group.map(\.request)[...]
  }

  /// Answers the sends that were taken first.
  private func answer(_ replies: [Reply]) {
    for (send, reply) in zip(taken, replies) { send.reply.resume(returning: reply) }
    taken.removeFirst(replies.count)
  }
}
