import Foundation
import Synchronization

/// Keeps viewers up to date, from one thread that runs while there are any and sleeps until the bell rings.
///
/// Sendable because `condition` guards its state.
final class RefreshLoop: @unchecked Sendable {
  /// The least pause between two rounds, in which commits gather.
  private static let shortestRest = Duration.milliseconds(5)

  private let queries: QueryRunner
  private let bell: Bell
  private let turn: Duration
  private let slowCallers: SlowCallers
  private let isForSlowCallers: Bool
  /// Takes the viewers that belong here no longer.
  private weak var other: RefreshLoop?
  private let condition = NSCondition()
  private var newcomers: [Viewer] = []
  private var isRunning = false
  private var isListening = false
  private var isClosed = false
  private let counts = Mutex((answers: 0, runs: 0))

  init(_ queries: QueryRunner, bell: Bell, turn: Duration, slowCallers: SlowCallers, isForSlowCallers: Bool) {
    (self.queries, self.bell, self.turn) = (queries, bell, turn)
    (self.slowCallers, self.isForSlowCallers) = (slowCallers, isForSlowCallers)
  }

  /// Before any viewer is added.
  func pair(with other: RefreshLoop) { self.other = other }

  /// How many times a viewer has been answered, and how many runs of a query that took.
  var work: (answers: Int, runs: Int) { counts.withLock { $0 } }

  func add(_ viewer: Viewer) {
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
  func close() {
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
        if !isForSlowCallers { update(arrivals) }
        viewers = handingOver(viewers)
        rest(until: restsUntil)
      } else {
        let skipped = update(viewers)
        viewers = handingOver(skipped.isEmpty ? viewers : skipped + viewers.without(skipped))
        // Resting as long as the round took leaves the writer its share of the machine, however many watch.
        restsUntil = .now + max(Self.shortestRest, start.duration(to: .now))
        rest(until: restsUntil)
        if skipped.isEmpty, beginListening() { listener.wait() }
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

  /// Passes on the viewers whose callers have become slow, or quick again, and gives the rest.
  private func handingOver(_ viewers: [Viewer]) -> [Viewer] {
    let slow = slowCallers.all
    guard let other, isForSlowCallers || !slow.isEmpty else { return viewers }
    return viewers.filter { viewer in
      let stays = slow.contains(viewer.envelope.caller) == isForSlowCallers
      if !stays { other.add(viewer) }
      return stays
    }
  }

  /// Gives the viewers that were skipped, since their caller's turn was over.
  @discardableResult
  private func update(_ viewers: [Viewer]) -> [Viewer] {
    var (rest, skipped) = (viewers[...], [Viewer]())
    var used: [Caller: Duration] = [:]
    while !rest.isEmpty {
      var refused: [(Viewer, any Error, Caller?)] = []
      let before = (rest, skipped)
      do {
        try queries.read { reading in
          ((rest, skipped), refused) = (before, [])
          let (round, start) = (Round(reading), ContinuousClock.now)
          var (answers, time) = (0, start)
          // A read keeps the pages that it sees from being used again, so a long round takes several.
          while start.duration(to: time) < turn * 4, let viewer = rest.popFirst() {
            let caller = viewer.envelope.caller
            guard !viewer.hasEnded else { continue }
            guard used[caller, default: .zero] <= turn else {
              skipped.append(viewer)
              continue
            }
            do {
              if try viewer.catchUp(with: round, at: time) { answers += 1 }
            } catch {
              refused.append((viewer, error, try? round.caller(of: viewer)))
            }
            let duration = exchange(&time, with: .now).duration(to: time)
            if duration > turn / 100 { used[caller, default: .zero] += duration }
          }
          counts.withLock { $0 = ($0.answers + answers, $0.runs + round.runs) }
        }
      } catch {
        (refused, rest) = (before.0.map { ($0, error, nil) }, [])
      }
      for (viewer, error, caller) in refused {
        viewer.end()
        viewer.receive(.refused(queries.reworded(Refusal(error), for: caller ?? .anonymous)))
      }
    }
    for (caller, duration) in used where duration > turn { slowCallers.insert(caller) }
    return skipped
  }
}

extension [Viewer] {
  fileprivate func without(_ others: [Viewer]) -> [Viewer] {
    let others = Set(others.map(ObjectIdentifier.init))
    return filter { !others.contains(ObjectIdentifier($0)) }
  }
}
