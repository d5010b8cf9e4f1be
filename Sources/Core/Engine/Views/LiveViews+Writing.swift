import Foundation
import TallybookLog

extension LiveViews {
  /// Changes are flushed once the oldest change reaches this age. That bounds how much another process has to
  /// fold itself.
  private static let flushAge = Duration.seconds(3)

  /// Does the slow work before the writer lock is taken: folding, and waiting for room in memory.
  func prepareForWriting() throws {
    try catchUp()
    try exclusively {
      defer { buffer?.awaitFlushIfBesideServer() }
      guard let buffer, buffer.isFull else { return }
      hasWritten = true
      do { try buffer.makeRoom() } catch is ViewBuffer.Superseded { return dropBuffer() }
      try publish(buffer)
    }
  }

  /// Lends `body` the buffer, folded up to the log's head. The caller holds the writer lock.
  /// If `body` throws, the changes that it has not published are dropped.
  func writing(at head: LogMark, _ body: (ViewBuffer) throws -> Void) throws {
    try exclusively {
      // If the views were lost after they were prepared, return so that they are rebuilt outside the writer
      // lock.
      guard let generation = try directory.linked(), generation.stale.isEmpty else { return }
      let buffer = try update(generation, through: head, progress: nil)
      try buffer.checkCanWrite()
      if committerLock == nil, let lock = try? locks.committers(), lock.tryLock(shared: true) {
        committerLock = lock
      }

      condition.withLock {
        state.isWriting = true
        condition.broadcast()
      }
      defer { condition.withLock { state.isWriting = false } }
      try dropBufferOnFailure { try body(buffer) }
      flushIfDue()
    }
  }

  // MARK: - Flushing

  /// Flushes the views up to the end of the log, and returns the generation.
  @discardableResult
  package func flush(progress: ProgressReport? = nil) throws -> Generation {
    var mayRetry = true
    while true {
      try catchUp(progress: progress)
      do {
        return try exclusively {
          let buffer = try update(currentGeneration(progress: progress), through: nil, progress: progress)
          try flushAll(buffer, timeout: WriterLock.timeout)
          return buffer.generation
        }
      } catch let damage as ViewDamage {
        guard exchange(&mayRetry, with: false) else { throw damage.cause }
      } catch is ViewBuffer.Superseded {}
    }
  }

  /// Switches to the generation that `make` returns. The caller holds the maintenance lock.
  package func replace(progress: ProgressReport?, make: (Folder) throws -> Generation) throws {
    try directory.replace(progress: progress, make: make)
    condition.withLock { state.linkChecked -= Self.linkCheckInterval }
  }

  /// Flushes the changes that this process is responsible for, so that they survive a reboot, and releases the views.
  func close() {
    exclusively {
      // A failed commit dropped the buffer. Refold the earlier commits, so that the next process need not.
      if committerLock != nil, buffer == nil, let generation = try? directory.linked(),
        generation.stale.isEmpty
      {
        _ = try? update(generation, through: nil, progress: nil)
      }
      if let buffer, buffer.isUnwritten, isOursToFlush {
        try? flushAll(buffer, timeout: ViewBuffer.briefTimeout)
      }
      if exchange(&hasWritten, with: false) || directory.takeHasBuilt() {
        if let position = buffer?.mark.position { didFlush(position, 0) }
        directory.makeDurable()
      }
      dropBuffer()
      committerLock = nil
      condition.withLock { (state.published, state.serverLock) = (nil, nil) }
    }
  }

  /// A read-only process flushes only if no other process is committing, since its flush would supersede theirs.
  private var isOursToFlush: Bool {
    guard committerLock == nil else { return true }
    return (try? locks.committers())?.tryLock() ?? false
  }

  private func flushAll(_ buffer: ViewBuffer, timeout: Duration) throws {
    guard buffer.isUnwritten else { return }
    hasWritten = true
    do {
      defer { try? publish(buffer) }
      try buffer.flushAll(timeout: timeout)
    } catch  where error is ViewBuffer.Superseded || !buffer.generation.isSound {
      try dropBufferOnFailure { throw error }
    }
  }

  package func flushIfDue(at now: ContinuousClock.Instant = .now) {
    guard let buffer, buffer.isUnwritten else { return }
    let (isFull, isOld) = (
      buffer.isFull, buffer.changedSince.map { $0.duration(to: now) > Self.flushAge } ?? true
    )
    // LMDB holds a commit's pages in memory, and the same rows lie on ever more pages as a store grows. A server
    // therefore flushes earlier, which keeps its heap level. A bulk load spends the memory, since it soon ends.
    let isScattered = buffer.wouldReplace(moreThan: ViewBuffer.sizeLimit) && isServer
    guard isFull || (isOld || isScattered) && isOursToFlush else { return }
    hasWritten = true
    let newEvents = buffer.newEvents
    do {
      try buffer.startFlush()
      try publish(buffer)
      if !isFull, !isScattered, newEvents > 0 { didFlush(buffer.mark.position, newEvents) }
    } catch is ViewBuffer.Superseded {
      dropBuffer()
    } catch {
      // This build is not allowed to write the views. The next read or command reports why, if it is
      // affected.
    }
  }

  /// While the views are in use, a timer ends the pooled reads and flushes old changes.
  func setTimer() {
    guard !exchange(&state.hasTimer, with: true) else { return }
    timerThread.asyncAfter(deadline: .now() + 1) { [weak self] in self?.tidy() }
  }

  private func tidy() {
    let generation = condition.withLock {
      state.hasTimer = false
      return state.published?.changes.generation
    }
    tidyings.add(1, ordering: .sequentiallyConsistent)
    generation?.readers.empty()
    // If another thread has the buffer, skip this cleanup and set the timer again.
    func isTaken() -> Bool? { state.isBusy ? true : nil }
    let hasWork = exclusively(unless: isTaken) {
      if buffer?.isSuperseded == true { dropBuffer() }
      buffer?.endDraft()
      flushIfDue()
      return buffer?.isUnwritten == true
    }
    if hasWork { condition.withLock(setTimer) }
  }
}
