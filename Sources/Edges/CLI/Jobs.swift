import Dispatch
import Synchronization
import Tallybook

extension Store {
  /// The jobs of `book.admin`, on a store whose views may be in any state.
  var admin: BookAdmin { BookAdmin(self, purger: Purger(self), hooks: BookHooks()) }
}

/// Blocks the main thread, which has nothing else to do, until a job has ended.
func waiting<Value: Sendable>(for job: @escaping () async throws -> Value) throws -> Value {
  // The caller blocks until the job ends, so the job has exclusive access to what it captures.
  nonisolated(unsafe) let job = job
  let (outcome, end) = (JobOutcome<Value>(), DispatchSemaphore(value: 0))
  Task.detached {
    let result: Result<Value, any Error>
    do { result = .success(try await job()) } catch { result = .failure(error) }
    outcome.result.withLock { $0 = result }
    end.signal()
  }
  end.wait()
  return try outcome.result.withLock { try $0.get() }
}

/// Blocks until a job has ended, and shows its progress on a terminal.
func waiting<Value: Sendable>(
  showing title: String, for job: @escaping (@escaping BookAdmin.Progress) async throws -> Value
)
  throws -> Value
{
  try ProgressLine.showing(title) { report in
    // A job reports on one thread at a time.
    nonisolated(unsafe) let report = report
    return try waiting { try await job { try? report($0, $1) } }
  }
}

private final class JobOutcome<Value: Sendable>: Sendable {
  let result = Mutex<Result<Value, any Error>>(.failure(CancellationError()))
}
