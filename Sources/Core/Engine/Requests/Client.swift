import Synchronization

/// The remote client that is waiting for the current task's requests.
package final class Client: Sendable {
  @TaskLocal package static var current: Client?

  /// Checking for a hang-up costs a system call, so the client is assumed to be connected for this long.
  private static let grace = Duration.milliseconds(100)

  private let start = ContinuousClock.now
  private let hasHungUp: @Sendable () -> Bool
  private let time = Mutex(Duration.zero)

  package init(hasHungUp: @escaping @Sendable () -> Bool) { self.hasHungUp = hasHungUp }

  /// Whether the client has hung up.
  package var isGone: Bool { start.duration(to: .now) > Self.grace && hasHungUp() }

  /// How long the client's requests have kept the writer and the readers busy.
  package var timeUsed: Duration { time.withLock { $0 } }

  package func use(_ duration: Duration) { time.withLock { $0 += duration } }
}

extension Refusal {
  package static let clientGone = Refusal(
    .unavailable, reason: "client_gone",
    message: "The client has closed its connection, so this was not done.")
}
