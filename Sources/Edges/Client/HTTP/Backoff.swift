import Synchronization

/// Exponential backoff between retries, with jitter so that clients do not all return at once.
final class Backoff: Sendable {
  private let delays: ClosedRange<Duration>
  private let state = Mutex<(failures: Int, pause: Task<Void, Never>?)>((0, nil))

  init(_ delays: ClosedRange<Duration>) { self.delays = delays }

  /// - Parameter demanded: The delay that the server asked for. Only cancellation shortens it.
  func wait(atLeast demanded: Duration) async {
    let pause = state.withLock { state in
      let delay = delays.delay(afterFailures: state.failures + 1)
      let pause = Task { _ = try? await Task.sleep(for: demanded + delay * Double.random(in: 0.5...1)) }
      state = (state.failures + 1, pause)
      return pause
    }
    try? await Task.sleep(for: demanded)
    await withTaskCancellationHandler {
      await pause.value
    } onCancel: {
      pause.cancel()
    }
  }

  /// Ends the current wait, and returns to the shortest delay.
  func reset() { state.withLock { exchange(&$0, with: (0, nil)).pause }?.cancel() }
}
