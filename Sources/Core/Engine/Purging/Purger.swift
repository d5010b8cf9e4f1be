import Dispatch

/// Runs a purge after every erasure, whichever process or node committed the erasure.
///
/// A long-running process polls for erasures in the background, and any process finishes a pending purge on closing.
/// Only one process purges at a time, and it covers all erasures so far.
///
/// Sendable because its state is used on `queue` alone.
package final class Purger: @unchecked Sendable {
  /// Up to this many bytes of log and views, a purge takes about a second.
  package static let defaultSmallSize = 128 << 20
  /// How long a process that has only read waits for a backup's disk on closing.
  package static let defaultReaderTimeout = Duration.seconds(10)
  private static let pollInterval = DispatchTimeInterval.milliseconds(500)
  /// Long enough for a regular flush to write the erasure to the views, so the purge need not block writers to flush.
  private static let flushDelay = Duration.seconds(5)
  /// How long a closing process waits for another process's purge, rebuild or snapshot.
  private static let closingPatience = Duration.seconds(2)

  private struct UnreadableViews: Error { let cause: any Error }

  private let store: Store
  private let steps: [PurgeStep]
  private let smallSize: Int
  private let readerTimeout: Duration
  private let startPosition: Int?
  private let queue = DispatchQueue(label: "tallybook.purge")
  private var timer: (any DispatchSourceTimer)?
  /// A lock shared by the long-running processes, which will finish any purge that others leave pending.
  private var residence: File?
  /// For a large store, the number of erasures that the next purge will cover, and when that purge may begin.
  private var planned: (erasures: Int, start: ContinuousClock.Instant)?
  private var retry = PurgeRetry()
  private var nextFollowUp = ContinuousClock.now
  private var isClosed = false

  package init(
    _ store: Store, steps: [PurgeStep], smallSize: Int = defaultSmallSize,
    readerTimeout: Duration = defaultReaderTimeout
  ) {
    self.store = store
    self.steps = steps
    self.smallSize = smallSize
    self.readerTimeout = readerTimeout
    startPosition = try? store.position
  }

  /// Purges in the background, until the purger is closed or deallocated.
  package func start() {
    queue.sync {
      guard timer == nil else { return }
      if let lock = try? residents(), lock.tryLock(shared: true) { residence = lock }
      let timer = DispatchSource.makeTimerSource(queue: queue)
      timer.schedule(deadline: .now() + Self.pollInterval, repeating: Self.pollInterval)
      timer.setEventHandler { [weak self] in self?.poll() }
      timer.resume()
      self.timer = timer
    }
  }

  /// Runs every step now, pending or not, and waits for locks without a timeout.
  package func purge(progress: ProgressReport? = nil) throws {
    try queue.sync {
      try store.views.catchUp(progress: progress)
      try run(forced: true, patience: nil, progress: progress)
    }
  }

  /// Waits for a running purge, and runs any pending purge.
  ///
  /// A large store's purge is left to a long-running process. If there is none, the purge runs here, unless the log
  /// has not grown since this purger was created or the last purge is too recent.
  package func close(progress: ProgressReport? = nil) {
    queue.sync {
      guard !exchange(&isClosed, with: true) else { return }
      timer?.cancel()
      residence = nil
      do { try purgeOnClosing(progress: progress) } catch is PurgeStep.Postponed {
        guard hasLogGrown, !hasResidents else { return }
        warnOfLeaving(since: "another purge, rebuild or snapshot is under way")
      } catch { retryLater(after: error) }
    }
  }

  private func purgeOnClosing(progress: ProgressReport?) throws {
    guard let record = try pendingRecord(progress: progress) else { return }
    let hasLogGrown = hasLogGrown
    if !isSmall {
      guard hasLogGrown, !hasResidents else { return }
      guard !record.isResting else { return warnOfLeaving(since: "the last one has only just ended") }
    }
    try run(
      patience: hasLogGrown ? Self.closingPatience : .zero,
      otherDiskTimeout: hasLogGrown ? nil : readerTimeout, progress: progress)
  }

  private func warnOfLeaving(since reason: String) {
    store.warn(
      "A purge is pending. It is left to a server or a later command, since \(reason). 'tally purge' does it now."
    )
  }

  private func poll() {
    // Lost views are folded again only as often as a purge is retried.
    guard !isClosed, retry.isDue || areViewsCurrent != nil else { return }
    do { try purgeIfDue() } catch { retryLater(after: error) }
  }

  private func purgeIfDue() throws {
    guard let record = try pendingRecord(progress: nil) else {
      (planned, retry) = (nil, PurgeRetry())
      guard nextFollowUp <= .now else { return }
      nextFollowUp = .now + .seconds(60)
      for step in steps { try? step.followUp?(store) }
      return
    }
    guard !record.isResting, retry.isDue else { return }
    if planned == nil, !isSmall { planned = (record.erasures, .now + Self.flushDelay) }
    guard planned.map({ $0.start <= .now }) != false else { return }
    try run(upTo: planned.take()?.erasures, patience: .zero, progress: nil)
    retry = PurgeRetry()
  }

  /// Nil if no purge is pending. The read also makes an idle process release views that a purge has replaced.
  ///
  /// Only the views count the erasures. If they are lost or unreadable, that is left to the next request, unless
  /// a purge has failed or the log has grown. The new events may hold an erasure, and no request may follow.
  private func pendingRecord(progress: ProgressReport?) throws -> PurgeRecord? {
    let mustKnow = retry.isPending || hasLogGrown
    guard areViewsCurrent ?? mustKnow else { return nil }
    do {
      try store.views.catchUp(progress: progress)
      let record = try PurgeRecord(of: store)
      return record.owed(of: steps, upTo: record.erasures, in: store).isEmpty ? nil : record
    } catch {
      if mustKnow { throw UnreadableViews(cause: error) }
      return nil
    }
  }

  private func retryLater(after error: any Error) {
    guard !(error is PurgeStep.Postponed) else { return retry.notePostponed() }
    let warning =
      (error as? UnreadableViews).map { "A purge may be pending, but the views cannot be read: \($0.cause)" }
      ?? "The purge is still pending, and will be tried again: \(error)"
    if retry.noteFailure(warning) { store.warn(warning) }
  }

  /// A failing step does not stop the others. The first failure is thrown at the end.
  private func run(
    upTo limit: Int? = nil, forced: Bool = false, patience: Duration?, otherDiskTimeout: Duration? = nil,
    progress: ProgressReport?
  ) throws {
    try store.locks.named("purge").holding(patience: patience) {
      var record = try PurgeRecord(of: store)
      let count = min(limit ?? .max, record.erasures)
      let request = PurgeStep.Request(
        erasures: count, patience: patience, otherDiskTimeout: otherDiskTimeout, progress: progress)
      let start = ContinuousClock.now
      var (done, failure): ([PurgeStep], (any Error)?) = ([], nil)
      for step in forced ? steps : record.owed(of: steps, upTo: count, in: store) {
        do {
          try step.run(store, request)
          done.append(step)
        } catch {
          if failure == nil || failure is PurgeStep.Postponed { failure = error }
        }
      }
      if !done.isEmpty {
        try record.save(done: done, of: steps, upTo: count, after: start.duration(to: .now), in: store.folder)
      }
      if let failure { throw failure }
    }
  }

  private var isSmall: Bool { store.folder["log"].size + store.views.directory.folder.size <= smallSize }

  private var hasLogGrown: Bool { (try? store.position) != startPosition }

  /// Whether the views match this build's projections; nil if they are lost or cannot be opened.
  private var areViewsCurrent: Bool? { (try? store.views.directory.linked())?.stale.isEmpty }

  private var hasResidents: Bool { (try? residents())?.tryLock() == false }

  private func residents() throws -> File { try store.locks.named("purgers") }
}

extension Store {
  /// Waits for the commands in progress to commit, closes the purger, and then closes the store.
  package func close(after purger: Purger?, progress: ProgressReport? = nil) {
    committer.finish()
    purger?.close(progress: progress)
    close()
  }
}
