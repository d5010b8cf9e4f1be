import Synchronization
import Tallybook

/// Background work that runs beside the server, such as a subscription or a nightly job.
///
/// The task starts once the server listens. If it throws, the error is logged and shown in `/v1/status`, and
/// the task restarts after a second, or up to a minute if it keeps failing. When the server stops, the task
/// is cancelled and has 10 seconds to end.
public struct ServerTask: Sendable {
  let name: String
  let work: @Sendable (Book) async throws -> Void

  /// A task.
  ///
  /// - Parameters:
  ///   - name: What the log calls it.
  ///   - work: Runs until it is done or cancelled.
  public init(_ name: String, _ work: @escaping @Sendable (Book) async throws -> Void) {
    (self.name, self.work) = (name, work)
  }
}

/// Runs a program's tasks, and knows which of them fail.
final class CustomTasks: Sendable {
  private static let retryDelays = Duration.seconds(1)...Duration.seconds(60)
  /// A task that has run for this long since its last failure has recovered.
  private static let recovery = Duration.seconds(120)

  private let tasks: [ServerTask]
  private let lastFailures = Mutex<[String: ContinuousClock.Instant]>([:])
  private let ended = Atomic(false)

  init(_ tasks: [ServerTask]) { self.tasks = tasks }

  var haveEnded: Bool { ended.load(ordering: .relaxed) }

  var problems: [String] {
    lastFailures.withLock { $0.filter { $0.value.duration(to: .now) < Self.recovery }.keys.sorted() }
      .map { "Task '\($0)' has failed. The log says why." }
  }

  func run(on book: Book, log: ServerLog) async {
    await withDiscardingTaskGroup { group in
      for task in tasks { group.addTask { await self.keepRunning(task, on: book, log: log) } }
    }
    ended.store(true, ordering: .relaxed)
  }

  private func keepRunning(_ task: ServerTask, on book: Book, log: ServerLog) async {
    var failures = 0
    repeat {
      do {
        try await task.work(book)
        return lastFailures.withLock { $0[task.name] = nil }
      } catch {
        guard !Task.isCancelled else { return }
        let earlier = lastFailures.withLock { $0.updateValue(.now, forKey: task.name) }
        let keepsFailing = earlier.map { $0.duration(to: .now) < Self.recovery } == true
        failures = keepsFailing ? failures + 1 : 1
        log.note("Task '\(task.name)' has failed, and will start again: \(error)")
      }
    } while (try? await Task.sleep(for: Self.retryDelays.delay(afterFailures: failures))) != nil
  }
}
