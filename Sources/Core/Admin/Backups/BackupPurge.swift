import Dispatch
import Synchronization

extension PurgeStep {
  /// Destroys erased keys in backups and drafts.
  ///
  /// A failed write keeps the step pending. An unreachable backup does not, since it may have been deleted.
  package static let backups = PurgeStep("backups") { store, request in
    let (backups, patience) = (store.backups, request.patience)
    if let limit = request.otherDiskTimeout {
      try waiting(atMost: limit) { try backups.applyErasures(patience: patience) }
    } else {
      try backups.applyErasures(patience: patience)
    }
    for (path, problem) in try backups.outOfReach() {
      store.warn("Backup \(path) may still hold an erased user's key. \(problem)")
    }
  } followUp: { store in
    if try !store.backups.outOfReach().isEmpty { try store.backups.applyErasures(patience: .zero) }
  } needsRetry: { store in
    store.backups.needsRetry
  }

  /// A call to a hung disk cannot be cancelled, so `work` runs on another thread, and goes on after the timeout.
  private static func waiting(atMost limit: Duration, for work: @escaping @Sendable () throws -> Void) throws
  {
    let failure = Mutex<(any Error)?>(nil)
    // Unlike a semaphore on Linux, a group times its wait by a clock that cannot be set.
    let finished = DispatchGroup()
    DispatchQueue(label: "tallybook.purge.backups").async(group: finished) {
      do { try work() } catch { failure.withLock { $0 = error } }
    }
    guard finished.wait(timeout: .now() + limit / .seconds(1)) == .success else {
      throw StoreError(
        .unavailable, "A backup's disk does not answer in time. 'tally purge' waits for as long as it takes.")
    }
    if let error = failure.withLock({ $0 }) { throw error }
  }
}
