import Foundation
import Synchronization

/// Keeps a store's viewers up to date, from one thread that runs while there are any and sleeps until the bell rings.
///
/// Sendable because `condition` guards its state.
package final class Observatory: @unchecked Sendable {
  /// The least pause between two rounds, in which commits gather.
  private static let shortestRest = Duration.milliseconds(5)

  private let queries: QueryRunner
  private let bell: Bell
  private let condition = NSCondition()
  private var newcomers: [Viewer] = []
  private var isRunning = false
  private var isListening = false
  private var isClosed = false
  private let counts = Mutex((answers: 0, runs: 0))

  init(_ queries: QueryRunner, bell: Bell) { (self.queries, self.bell) = (queries, bell) }

  /// How many times a viewer has been answered, and how many runs of a query that took.
  package var work: (answers: Int, runs: Int) { counts.withLock { $0 } }

  package func add(_ viewer: Viewer) {
    condition.withLock {
      newcomers.append(viewer)
      guard !isRunning else { return wake() }
      isRunning = true
      let thread = Thread { self.run() }
      thread.name = "tallybook.watch"
      thread.start()
    }
  }

  /// Ends every viewer, and any that comes later.
  package func close() {
    condition.withLock {
      isClosed = true
      wake()
    }
  }

  private func wake() {
    if isListening { bell.ring() } else { condition.signal() }
    isListening = false
  }

  private func run() {
    // It listens from before the first read, so no commit falls between a read and the wait.
    let listener = bell.listen()
    var viewers: [Viewer] = []
    var restsUntil = ContinuousClock.now
    while true {
      viewers.removeAll(where: \.hasEnded)
      guard let (arrivals, isClosed) = takeNewcomers(orStop: viewers.isEmpty) else { return }
      viewers += arrivals
      let start = ContinuousClock.now
      if isClosed {
        for viewer in viewers { viewer.receive(.closed) }
        viewers = []
      } else if start < restsUntil {
        update(arrivals)
        rest(until: restsUntil)
      } else {
        update(viewers)
        // Resting as long as the round took leaves the writer its share of the machine, however many watch.
        restsUntil = .now + max(Self.shortestRest, start.duration(to: .now))
        rest(until: restsUntil)
        if beginListening() { listener.wait() }
      }
    }
  }

  /// Nil if nobody is left, and the thread is to stop.
  private func takeNewcomers(orStop mayStop: Bool) -> ([Viewer], isClosed: Bool)? {
    condition.withLock {
      isListening = false
      isRunning = !(mayStop && newcomers.isEmpty)
      defer { newcomers = [] }
      return isRunning ? (newcomers, isClosed) : nil
    }
  }

  /// Returns early if somebody needs the thread.
  private func rest(until end: ContinuousClock.Instant) {
    condition.withLock {
      while newcomers.isEmpty, !isClosed, case let left = ContinuousClock.now.duration(to: end), left > .zero
      {
        _ = condition.wait(until: Date(timeIntervalSinceNow: left / .seconds(1)))
      }
    }
  }

  private func beginListening() -> Bool {
    condition.withLock {
      isListening = newcomers.isEmpty && !isClosed
      return isListening
    }
  }

  private func update(_ viewers: [Viewer]) {
    guard !viewers.isEmpty else { return }
    var refused: [(Viewer, any Error, Caller?)] = []
    do {
      try queries.read { reading in
        refused = []
        let round = Round(reading)
        var answers = 0
        let time = ContinuousClock.now
        for viewer in viewers where !viewer.hasEnded {
          do {
            if try viewer.catchUp(with: round, at: time) { answers += 1 }
          } catch {
            refused.append((viewer, error, try? round.caller(of: viewer)))
          }
        }
        counts.withLock { $0 = ($0.answers + answers, $0.runs + round.runs) }
      }
    } catch {
      refused = viewers.map { ($0, error, nil) }
    }
    for (viewer, error, caller) in refused {
      viewer.end()
      viewer.receive(.refused(queries.reworded(Refusal(error), for: caller ?? .anonymous)))
    }
  }
}
