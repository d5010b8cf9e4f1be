import Foundation
import Synchronization
import TallybookLog

/// The commit pipeline, through which every command reaches the log.
///
///     submit ──▶ queue ──▶ decide and fold ──▶ log thread: append, flush ──▶ publish ──▶ acknowledge
///
/// The deciding thread works on the next group while the log thread flushes the previous group. A commit must keep
/// this order: save new keys, append to the log, destroy erased keys, and only then tell readers and callers.
///
/// Sendable because only the deciding thread uses `lock`, and only the log thread `head` while groups are in flight.
final class Committer: @unchecked Sendable {
  /// How many commands share a commit, unless their caller asks for another number.
  static let defaultGroupLimit = 1024
  /// While there is work, the writer lock is held for at least `least` and released after `most`. A node releases it
  /// after `onNode`, since it cannot tell whether other nodes are waiting.
  private static let holdTimes = (
    least: Duration.milliseconds(20), most: Duration.seconds(1), onNode: Duration.milliseconds(100)
  )

  /// A group with at least this many callers suggests that more are coming, so the commit delay applies.
  private static let crowd = 3

  private let events: EventLog
  private let views: LiveViews
  private let node: Node?
  private let lock: WriterLock
  private let notifier: CommitNotifier
  private let settings: Decider.Settings
  private let dueFailures: DueFailures
  /// Throws if the store may no longer be written by this process.
  private let checkWritable: @Sendable () throws -> Void

  private let queue = SubmissionQueue()
  private let decidingThread = DispatchQueue(label: "tallybook.decide")
  private let logThread = DispatchQueue(label: "tallybook.log")
  /// The end of the log, as of the last group that is durable.
  private var head = LogHead()
  private let failing = Atomic(false)
  private let commitDelay = Mutex(Duration.zero)

  init(
    events: EventLog, views: LiveViews, node: Node?, locks: Locks, settings: Decider.Settings,
    dueFailures: DueFailures, checkWritable: @escaping @Sendable () throws -> Void
  ) throws {
    self.events = events
    self.views = views
    self.node = node
    self.settings = settings
    self.dueFailures = dueFailures
    self.checkWritable = checkWritable
    lock = try locks.writer()
    notifier = locks.notifier
  }

  /// Runs a submission's requests, which must need no preparation, and completes the submission once all are
  /// durable.
  func submit(_ submission: Submission) {
    guard !submission.requests.isEmpty else { return submission.completion([]) }
    if queue.add(submission) { decidingThread.async(execute: drain) }
  }

  /// After a group with several callers, waits this long for more commands, as PostgreSQL's `commit_delay`
  /// does. Fewer commits leave more CPU time for queries. The delay slows only callers who await each send
  /// before the next.
  func setCommitDelay(_ delay: Duration) { commitDelay.withLock { $0 = delay } }

  /// Whether a commit has failed, and nothing has been written since.
  var isFailing: Bool { failing.load(ordering: .relaxed) }

  /// Returns once every submission has its replies and the lock is released.
  func finish() { queue.waitUntilDrained() }

  // MARK: - The deciding thread

  @Sendable private func drain() {
    var mayRetry = true
    while queue.keepsDraining() {
      do {
        try withLock(commitGroups)
        mayRetry = true
      } catch is ViewDamage where mayRetry {
        // The views are rebuilt before the next attempt.
        queue.rewind()
        mayRetry = false
      } catch {
        failing.store(true, ordering: .relaxed)
        queue.refuse(with: Refusal((error as? ViewDamage)?.cause ?? error))
        mayRetry = true
      }
    }
  }

  /// Runs `body` as the book's only writer, on views that hold every commit so far.
  private func withLock(_ body: (ViewBuffer) throws -> Void) throws {
    // Do the slow work before taking the lock.
    try views.prepareForWriting()
    func locally() throws {
      try lock.holding {
        try checkWritable()
        head = try events.log.settledHead()
        try views.writing(at: head.mark, body)
      }
    }
    guard let node else { return try locally() }
    try node.writing(catchingUp: views.prepareForWriting, locally)
  }

  /// Commits one group after another, until the queue is empty or it is time to release the lock.
  private func commitGroups(to buffer: ViewBuffer) throws {
    let decider = try buffer.decider(settings)
    var hold = LockHold(lock: lock, most: node == nil ? Self.holdTimes.most : Self.holdTimes.onNode)
    var group = CommitGroup(LogBatch(after: head))
    do {
      repeat {
        while group.room > 0, let submission = queue.take(for: group) {
          let (count, duration) = try group.decide(submission, with: decider)
          queue.noteDecided(count, of: submission, in: duration)
        }
        guard !group.parts.isEmpty else { break }
        if let failures = decider.dueFailures.take() { dueFailures.report(failures) }
        let erases = try hand(group, from: buffer)
        // An erased user's key must be gone before anything else is decided.
        if erases { break }
        if group.parts.count >= Self.crowd { delayNextGroup() }
        group = CommitGroup(LogBatch(following: group.batch))
      } while !buffer.isFull && !buffer.isSuperseded && !views.isWanted && !hold.isOver()
    } catch {
      try? queue.finishAppends()
      throw error
    }
    try queue.finishAppends()
    buffer.advance(to: head.mark)
  }

  private func delayNextGroup() {
    let delay = commitDelay.withLock { $0 }
    if delay > .zero { Thread.sleep(forTimeInterval: delay / .seconds(1)) }
  }

  /// Passes a group to the log thread. Returns whether it erases a user.
  private func hand(_ group: CommitGroup, from buffer: ViewBuffer) throws -> Bool {
    let sharedKeys = node == nil ? [:] : buffer.keys.changes
    try buffer.keys.saveCreated()
    let (erasedKeys, changes) = (buffer.keys.takeRetired(), try buffer.seal())
    try queue.reserveAppend()
    logThread.async { [self] in
      guard !queue.hasFailed else { return queue.endAppend(failure: nil) }
      do {
        let duration = try ContinuousClock().measure { try append(group.batch, sharing: sharedKeys) }
        try events.keys.destroy(erasedKeys)
        views.publish(changes, at: head.mark)
        queue.acknowledge(group.parts, appendedIn: duration)
        if !group.batch.isEmpty { notifier.notify() }
      } catch {
        queue.endAppend(failure: error)
      }
    }
    return !erasedKeys.isEmpty
  }

  // MARK: - The log thread

  /// Returns once the batch is durable. On a node, the batch is appended to the shared log first.
  private func append(_ batch: LogBatch, sharing keys: KeyFile.Changes) throws {
    guard !batch.isEmpty else { return try node?.vouch(for: head) ?? () }
    head = try events.log.append(batch, after: head) { try node?.publish(batch, endingAt: $0, keys: keys) }
    failing.store(false, ordering: .relaxed)
  }

  /// Tracks how long the lock has been held.
  private struct LockHold {
    let lock: WriterLock
    let most: Duration
    let start = ContinuousClock.now
    var lastAsked = ContinuousClock.now

    mutating func isOver() -> Bool {
      let now = ContinuousClock.now
      guard lastAsked.duration(to: now) > Committer.holdTimes.least else { return false }
      lastAsked = now
      return start.duration(to: now) > most || lock.isWanted
    }
  }
}
