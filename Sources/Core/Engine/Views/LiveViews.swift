import Foundation
import Synchronization
import TallybookLog

/// Damage that was found in the views. The views have been discarded, so the work can be retried.
struct ViewDamage: Error {
  let cause: any Error
}

/// This process's views: the current generation, and the commits that LMDB does not have yet.
///
/// Readers share the most recently published changes, and take no cross-process lock. One thread at a time
/// owns the buffer: the committer, or a reader that folds what other processes have appended to the log.
///
/// Sendable because `condition` guards `state`, and `buffer` belongs to whoever has set `isBusy`.
package final class LiveViews: @unchecked Sendable {
  /// How often a reader checks whether a rebuild has replaced the generation.
  static let linkCheckInterval = Duration.milliseconds(100)

  struct Published {
    let changes: ViewBuffer.Changes
    let mark: LogMark
  }

  struct State {
    var published: Published?
    /// The log's commit that `published` is known to cover, and when the link was last read.
    var logCommit = -1
    var linkChecked = ContinuousClock.now
    var isBusy = false
    /// Set while this process holds the writer lock. Every acknowledged commit is then already published
    /// here.
    var isWriting = false
    var hasTimer = false
    var recoveryTimeout: Duration?
    /// Held by a process that serves callers.
    var serverLock: File?
  }

  /// Called with the number of new events when a flush starts because the changes are old, and with 0 on
  /// closing.
  typealias FlushObserver = @Sendable (_ position: Int, _ newEvents: Int) -> Void

  package let directory: ViewDirectory
  let events: EventLog
  let locks: Locks
  let didFlush: FlushObserver
  let condition = NSCondition()
  private let waiting = Atomic(0)
  let tidyings = Atomic(0)
  let timerThread = DispatchQueue(label: "tallybook.timer")
  var state = State()
  var buffer: ViewBuffer?
  /// The lock shared by processes that have committed. Only the thread that has the buffer may take it.
  var committerLock: File?
  var hasWritten = false

  init(directory: ViewDirectory, events: EventLog, locks: Locks, didFlush: @escaping FlushObserver) {
    self.directory = directory
    self.events = events
    self.locks = locks
    self.didFlush = didFlush
  }

  /// Limits how long a request waits for lost views. With a limit, the views are rebuilt on another thread.
  package func setRecoveryTimeout(_ timeout: Duration) {
    condition.withLock { state.recoveryTimeout = timeout }
  }

  /// Marks this process as a server until it closes, so that other processes avoid making it refold.
  func beginServing() {
    guard let lock = try? locks.servers(), lock.tryLock(shared: true) else { return }
    condition.withLock { state.serverLock = lock }
  }

  var isServer: Bool { condition.withLock { state.serverLock != nil } }

  /// Whether another process is a server while this process is not.
  var isBesideServer: Bool { !isServer && (try? locks.servers())?.tryLock() == false }

  /// Whether somebody in this process waits for the buffer.
  var isWanted: Bool { waiting.load(ordering: .relaxed) > 0 }

  /// Runs `body` as the only thread that owns the buffer. If `shortcut` returns a result during the wait,
  /// that result is returned instead.
  package func exclusively<Result>(unless shortcut: () -> Result? = { nil }, _ body: () throws -> Result)
    rethrows
    -> Result
  {
    let result: Result? = condition.withLock {
      while true {
        if let result = shortcut() { return result }
        guard exchange(&state.isBusy, with: true) else { return nil }
        waiting.add(1, ordering: .relaxed)
        condition.wait()
        waiting.subtract(1, ordering: .relaxed)
      }
    }
    if let result { return result }
    defer {
      condition.withLock {
        state.isBusy = false
        condition.broadcast()
      }
    }
    return try body()
  }

  func currentGeneration(progress: ProgressReport?) throws -> Generation {
    let timeout = condition.withLock {
      // LMDB can reopen an environment only once the process has released every reference to it.
      if state.published?.changes.generation.isSound == false, !state.isBusy {
        state.published = nil
        dropBuffer()
      }
      return state.recoveryTimeout
    }
    return try directory.current(timeout: timeout, progress: progress)
  }

  /// Folds the log's tail. If the views turn out to be damaged, they are rebuilt.
  func update(progress: ProgressReport?) throws -> Published {
    var mayRetry = true
    while true {
      do {
        let buffer = try update(currentGeneration(progress: progress), through: nil, progress: progress)
        flushIfDue()
        return try condition.withLock { state.published }
          ?? Published(changes: buffer.seal(), mark: buffer.mark)
      } catch let damage as ViewDamage {
        guard exchange(&mayRetry, with: false) else { throw damage.cause }
      }
    }
  }

  /// Folds this generation's buffer up to `head`, or else to the end of the log, and publishes the changes.
  func update(_ generation: Generation, through head: LogMark?, progress: ProgressReport?) throws
    -> ViewBuffer
  {
    while true {
      if buffer?.generation !== generation || buffer?.isSuperseded == true { dropBuffer() }
      do {
        return try dropBufferOnFailure(of: generation) {
          // The views are read before the log, so that they cannot be ahead of it.
          let buffer =
            try buffer
            ?? ViewBuffer(generation, events: events, lock: locks.views()) { [unowned self] in isBesideServer
            }
          self.buffer = buffer
          if case let target = try head ?? events.head.mark, target != buffer.mark {
            try directory.notingFoldFailure { try buffer.fold(through: target, progress: progress) }
          }
          // Open the draft before publishing, since an open draft stays valid whatever other processes write.
          _ = try buffer.views()
          try publish(buffer)
          return buffer
        }
      } catch is ViewBuffer.Superseded {}
    }
  }

  func publish(_ buffer: ViewBuffer) throws { publish(try buffer.seal(), at: buffer.mark) }

  func dropBufferOnFailure<Result>(of generation: Generation? = nil, _ body: () throws -> Result)
    throws -> Result
  {
    let generation = generation ?? buffer?.generation
    do { return try body() } catch {
      dropBuffer()
      guard let generation, generation.environment.isDamaged else { throw error }
      directory.discard(generation)
      throw ViewDamage(cause: error)
    }
  }

  func dropBuffer() { buffer.take()?.generation.readers.empty() }

  /// Makes changes visible to readers. Their events must already be durable.
  func publish(_ changes: ViewBuffer.Changes, at mark: LogMark) {
    let earlier = condition.withLock {
      if !state.isWriting { condition.broadcast() }
      return exchange(&state.published, with: Published(changes: changes, mark: mark))
    }
    // A memtable that nobody needs any more is freed here, outside the lock.
    _ = consume earlier
  }
}
