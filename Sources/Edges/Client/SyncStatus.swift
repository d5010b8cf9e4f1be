import Foundation
import Synchronization

/// Who is logged in, and what has become of their queued commands.
public struct SyncStatus: Equatable, Sendable {
  /// The user of this device. Logging out clears this value, but it is kept when the server ends the login.
  public internal(set) var user: UserID?
  /// Whether the device has a token that the server has not rejected.
  public internal(set) var isLoggedIn = false
  /// The commands that have yet to be sent, in order.
  public internal(set) var queued: [QueuedCommand] = []
  /// The commands that the server has refused. Each stays, also across runs, until it is discarded.
  public internal(set) var refused: [QueuedCommand] = []
  /// Why the first queued command has to be tried again, such as `unreachable`.
  public internal(set) var obstacle: Refusal?
}

/// Holds the latest status, and sends it to all subscribers.
final class StatusBroadcast: Sendable {
  private struct State {
    var status = SyncStatus()
    var sinks: [UUID: AsyncStream<SyncStatus>.Continuation] = [:]
    var isFinished = false
  }

  private let state = Mutex(State())

  var current: SyncStatus { state.withLock { $0.status } }

  /// The status now, and after each change. A slow reader skips to the latest.
  var updates: AsyncStream<SyncStatus> {
    let (id, (stream, sink)) = (
      UUID(), AsyncStream<SyncStatus>.makeStream(bufferingPolicy: .bufferingNewest(1))
    )
    sink.onTermination = { [weak self] _ in self?.state.withLock { $0.sinks[id] = nil } }
    let isFinished = state.withLock { state in
      sink.yield(state.status)
      state.sinks[id] = sink
      return state.isFinished
    }
    if isFinished { sink.finish() }
    return stream
  }

  /// - Parameter make: Runs under the lock, so that no older status can follow a newer one. Nil changes nothing.
  func publish(_ make: () -> SyncStatus?) {
    state.withLock { state in
      guard let status = make(), status != state.status else { return }
      state.status = status
      for sink in state.sinks.values { sink.yield(status) }
    }
  }

  func finish() {
    let sinks = state.withLock { state in
      state.isFinished = true
      return Array(state.sinks.values)
    }
    for sink in sinks { sink.finish() }
  }
}
