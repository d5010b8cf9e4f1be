import Foundation

/// A fixed number of threads for work that may block or take long. A task that prefers them runs on them throughout.
///
/// Sendable because `condition` guards its state.
final class WorkerPool: TaskExecutor, @unchecked Sendable {
  private let condition = NSCondition()
  private var waiting: ArraySlice<UnownedJob> = []
  private var sleepers = 0
  /// Threads are woken one at a time. A running thread often takes the job first, which saves a context
  /// switch.
  private var isWaking = false

  init(_ name: String, count: Int) {
    for _ in 0..<count {
      let thread = Thread { while true { self.next().runSynchronously(on: self.asUnownedTaskExecutor()) } }
      thread.name = "tallybook." + name
      thread.start()
    }
  }

  /// How many jobs wait for a thread.
  var backlog: Int { condition.withLock { waiting.count } }

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    let wakes = condition.withLock {
      waiting.append(job)
      return claimSleeper()
    }
    if wakes { condition.signal() }
  }

  private func next() -> UnownedJob {
    let (job, wakes) = condition.withLock {
      while waiting.isEmpty {
        sleepers += 1
        condition.wait()
        (sleepers, isWaking) = (sleepers - 1, false)
      }
      let job = waiting.removeFirst()
      return (job, !waiting.isEmpty && claimSleeper())
    }
    if wakes { condition.signal() }
    return job
  }

  private func claimSleeper() -> Bool { sleepers > 0 && !exchange(&isWaking, with: true) }
}
