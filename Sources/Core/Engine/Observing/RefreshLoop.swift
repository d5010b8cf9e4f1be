import Foundation
import Synchronization

/// Keeps observers up to date from one thread. The thread runs while there are observers, and sleeps until
/// the next commit.
///
/// Sendable because `condition` guards its state.
final class RefreshLoop: @unchecked Sendable {
  /// The shortest pause between refreshes, so that one refresh covers several commits.
  private static let shortestRest = Duration.milliseconds(5)

  private let queries: QueryRunner
  private let notifier: CommitNotifier
  private let turn: Duration
  private let slowCallers: SlowCallers
  private let isForSlowCallers: Bool
  /// The loop that takes over an observer when its caller becomes slow, or quick again.
  private weak var other: RefreshLoop?
  private let condition = NSCondition()
  private var newcomers: [QueryObserver] = []
  private var isRunning = false
  private var isListening = false
  private var isClosed = false
  private let counts = Mutex((answers: 0, runs: 0))

  init(
    _ queries: QueryRunner, notifier: CommitNotifier, turn: Duration, slowCallers: SlowCallers,
    isForSlowCallers: Bool
  ) {
    (self.queries, self.notifier, self.turn) = (queries, notifier, turn)
    (self.slowCallers, self.isForSlowCallers) = (slowCallers, isForSlowCallers)
  }

  /// Call this before any observer is added.
  func pair(with other: RefreshLoop) { self.other = other }

  /// How many times an observer has been answered, and how many runs of a query that took.
  var work: (answers: Int, runs: Int) { counts.withLock { $0 } }

  func add(_ observer: QueryObserver) {
    condition.withLock {
      newcomers.append(observer)
      guard !isRunning else { return wake() }
      isRunning = true
      let thread = Thread { self.run() }
      thread.name = "tallybook.watch"
      thread.start()
    }
  }

  /// Ends every observer, including observers that are added later.
  func close() {
    condition.withLock {
      isClosed = true
      wake()
    }
  }

  private func wake() {
    if isListening { notifier.notify() } else { condition.signal() }
    isListening = false
  }

  private func run() {
    // Listen before the first read, so that no commit is missed between a read and the wait.
    let listener = notifier.listen()
    var observers: [QueryObserver] = []
    var restsUntil = ContinuousClock.now
    while true {
      observers.removeAll(where: \.hasEnded)
      guard let (arrivals, isClosed) = takeNewcomers(orStop: observers.isEmpty) else { return }
      observers += arrivals
      let start = ContinuousClock.now
      if isClosed {
        for observer in observers { observer.receive(.closed) }
        observers = []
      } else if start < restsUntil {
        if !isForSlowCallers { update(arrivals) }
        observers = handingOver(observers)
        rest(until: restsUntil)
      } else {
        let skipped = update(observers)
        observers = handingOver(skipped.isEmpty ? observers : skipped + observers.without(skipped))
        // Pausing for as long as the refresh took leaves CPU time for the writer, however many observers there are.
        restsUntil = .now + max(Self.shortestRest, start.duration(to: .now))
        rest(until: restsUntil)
        if skipped.isEmpty, beginListening() { listener.wait() }
      }
    }
  }

  /// Takes the newly added observers. Returns nil if no observer is left and the thread should stop.
  private func takeNewcomers(orStop mayStop: Bool) -> ([QueryObserver], isClosed: Bool)? {
    condition.withLock {
      isListening = false
      isRunning = !(mayStop && newcomers.isEmpty)
      defer { newcomers = [] }
      return isRunning ? (newcomers, isClosed) : nil
    }
  }

  /// Returns early if an observer is added or the loop is closed.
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

  /// Moves observers to the other loop if their callers have become slow, or quick again. Returns the rest.
  private func handingOver(_ observers: [QueryObserver]) -> [QueryObserver] {
    let slow = slowCallers.all
    guard let other, isForSlowCallers || !slow.isEmpty else { return observers }
    return observers.filter { observer in
      let stays = slow.contains(observer.envelope.caller) == isForSlowCallers
      if !stays { other.add(observer) }
      return stays
    }
  }

  /// Refreshes the observers, and returns those that were skipped because their caller's turn ran out.
  @discardableResult
  private func update(_ observers: [QueryObserver]) -> [QueryObserver] {
    var (rest, skipped) = (observers[...], [QueryObserver]())
    var used: [Caller: Duration] = [:]
    while !rest.isEmpty {
      var refused: [(QueryObserver, any Error, Caller?)] = []
      let before = (rest, skipped)
      do {
        try queries.read { reading in
          ((rest, skipped), refused) = (before, [])
          let (refresh, start) = (Refresh(reading), ContinuousClock.now)
          var (answers, time) = (0, start)
          // An open read stops LMDB from reusing pages, so a long refresh is split into several reads.
          while start.duration(to: time) < turn * 4, let observer = rest.popFirst() {
            let caller = observer.envelope.caller
            guard !observer.hasEnded else { continue }
            guard used[caller, default: .zero] <= turn else {
              skipped.append(observer)
              continue
            }
            do {
              if try observer.catchUp(with: refresh, at: time) { answers += 1 }
            } catch {
              refused.append((observer, error, try? refresh.caller(of: observer)))
            }
            let duration = exchange(&time, with: .now).duration(to: time)
            if duration > turn / 100 { used[caller, default: .zero] += duration }
          }
          counts.withLock { $0 = ($0.answers + answers, $0.runs + refresh.runs) }
        }
      } catch {
        (refused, rest) = (before.0.map { ($0, error, nil) }, [])
      }
      for (observer, error, caller) in refused {
        observer.end()
        observer.receive(.refused(queries.reworded(Refusal(error), for: caller ?? .anonymous)))
      }
    }
    for (caller, duration) in used where duration > turn { slowCallers.insert(caller) }
    return skipped
  }
}

extension [QueryObserver] {
  fileprivate func without(_ others: [QueryObserver]) -> [QueryObserver] {
    let others = Set(others.map(ObjectIdentifier.init))
    return filter { !others.contains(ObjectIdentifier($0)) }
  }
}
