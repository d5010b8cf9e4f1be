import Dispatch
import Synchronization
import TallybookLog

/// A frozen memtable that is being written to LMDB on another thread.
///
/// A flush needs no writer lock: its events are in the log, and it applies only to the LMDB commit that it was folded
/// over. If another process has written the views since that commit, the flush is superseded.
final class ViewFlush: Sendable {
  enum Outcome {
    case written
    case superseded
    case failed(any Error)
  }

  let layer: MemTable.Layer
  private let generation: Generation
  private let end: LogMark
  /// The LMDB commit that the memtable was folded over.
  private let base: Int
  /// The views lock; nil for private views.
  private let lock: File?
  /// The first and last LMDB commits of this flush that hold the whole memtable; 0 until just before they are made.
  private let first = Atomic(0)
  private let last = Atomic(0)
  private let replaced = Atomic(0)
  private let result = Mutex<Outcome?>(nil)
  private let running = DispatchGroup()

  init(_ layer: MemTable.Layer, of generation: Generation, over base: Int, through end: LogMark, lock: File?)
  {
    self.layer = layer
    self.generation = generation
    self.base = base
    self.end = end
    self.lock = lock
  }

  /// Nil while the flush is running.
  var outcome: Outcome? { result.withLock { $0 } }

  /// LMDB's last commit once the flush has finished.
  var lastCommit: Int { last.load(ordering: .acquiring) }

  /// The size of the pages that the flush has replaced in shared views; 0 until it has written them.
  var replacedBytes: Int { replaced.load(ordering: .relaxed) }

  /// The memtable as a layer for a transaction at `commit`; nil if another process made that commit.
  func layer(over commit: Int) -> MemTable.Layer? {
    let first = first.load(ordering: .acquiring)
    if first > 0, commit >= first, commit <= lastCommit { return layer.stored }
    return commit == base || lock == nil ? layer : nil
  }

  /// Starts or retries the flush, which fails if another process holds the views lock past `timeout`.
  func start(on queue: DispatchQueue, timeout: Duration) {
    result.withLock { $0 = nil }
    queue.async(group: running) { [self] in
      let outcome: Outcome
      do { outcome = try write(timeout: timeout) } catch { outcome = .failed(error) }
      result.withLock { $0 = outcome }
    }
  }

  func wait() -> Outcome {
    running.wait()
    return outcome ?? .superseded
  }

  private func write(timeout: Duration) throws -> Outcome {
    let environment = generation.environment
    guard let lock else {
      try environment.writeInParts(layer.table)
      try commit { _ in }
      return .written
    }
    guard lock.lock(until: .now + timeout) else {
      throw StoreError(
        .unavailable, "Another process holds \(lock.path). If it has been stopped, continue it or end it.")
    }
    defer { lock.unlock() }
    // A write transaction also finds a commit whose process died before it could announce it.
    guard try environment.write({ $0.commit }) == base + 1 else { return .superseded }
    try generation.markUnflushed()
    environment.clearDeadReaders()
    try commit { try $0.apply(layer.table) }
    replaced.store((try? environment.bytesReplaced(by: lastCommit)) ?? 0, ordering: .relaxed)
    // LMDB reuses freed pages only two commits later. This extra commit lets the next flush reuse them.
    try? commit { _ in }
    generation.readers.retireReads(before: lastCommit)
    return .written
  }

  /// Publishes the commit's number first, since readers must know the number by the time they can see the
  /// commit.
  private func commit(_ body: (Transaction) throws -> Void) throws {
    let before = (first: first.load(ordering: .relaxed), last: lastCommit)
    do {
      try generation.environment.write { transaction in
        try body(transaction)
        try generation.setMark(end, in: transaction)
        last.store(transaction.commit, ordering: .releasing)
        if before.first == 0 { first.store(transaction.commit, ordering: .releasing) }
      }
    } catch {
      first.store(before.first, ordering: .releasing)
      last.store(before.last, ordering: .releasing)
      throw error
    }
  }
}
