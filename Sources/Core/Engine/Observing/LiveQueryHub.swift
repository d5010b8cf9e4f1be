import Synchronization

/// Keeps a store's observers up to date. Callers with slow queries share a separate refresh thread.
package final class LiveQueryHub: Sendable {
  private let quick: RefreshLoop
  private let slow: RefreshLoop
  private let slowCallers = SlowCallers()

  /// - Parameter turn: How long one caller's observers may take in a refresh.
  init(_ queries: QueryRunner, notifier: CommitNotifier, turn: Duration) {
    quick = RefreshLoop(
      queries, notifier: notifier, turn: turn, slowCallers: slowCallers, isForSlowCallers: false)
    slow = RefreshLoop(
      queries, notifier: notifier, turn: turn, slowCallers: slowCallers, isForSlowCallers: true)
    quick.pair(with: slow)
    slow.pair(with: quick)
  }

  /// How many times an observer has been answered, and how many runs of a query that took.
  package var work: (answers: Int, runs: Int) {
    let (quick, slow) = (quick.work, slow.work)
    return (quick.answers + slow.answers, quick.runs + slow.runs)
  }

  package func add(_ observer: QueryObserver) {
    (slowCallers.all.contains(observer.envelope.caller) ? slow : quick).add(observer)
  }

  /// Ends every observer, including observers that are added later.
  package func close() {
    quick.close()
    slow.close()
  }
}

/// The callers whose observers have recently exceeded their time slice.
final class SlowCallers: Sendable {
  private static let memory = Duration.seconds(30)

  private let lastSlow = Mutex<[Caller: ContinuousClock.Instant]>([:])

  var all: Set<Caller> {
    let earliest = ContinuousClock.now - Self.memory
    return lastSlow.withLock { lastSlow in
      lastSlow = lastSlow.filter { $0.value > earliest }
      return Set(lastSlow.keys)
    }
  }

  func insert(_ caller: Caller) { lastSlow.withLock { $0[caller] = .now } }
}
