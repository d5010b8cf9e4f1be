import Foundation

/// A fixed number of threads for work that may block or take long. A task that prefers them runs on them throughout.
///
/// Sendable because `condition` guards its state.
final class WorkerPool: TaskExecutor, @unchecked Sendable {
  private let condition = NSCondition()
  private var waiting: ArraySlice<UnownedJob> = []

  init(_ name: String, count: Int) {
    for _ in 0..<count {
      Thread.start(name) { while true { self.next().runSynchronously(on: self.asUnownedTaskExecutor()) } }
    }
  }

  /// How many jobs wait for a thread.
  var backlog: Int { condition.withLock { waiting.count } }

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    condition.withLock { waiting.append(job) }
    condition.signal()
  }

  private func next() -> UnownedJob {
    condition.withLock {
      while waiting.isEmpty { condition.wait() }
      return waiting.removeFirst()
    }
  }
}

extension Thread {
  static func start(_ name: String, _ body: @escaping @Sendable () -> Void) {
    let thread = Thread(block: body)
    thread.name = "tallybook." + name
    thread.start()
  }
}
