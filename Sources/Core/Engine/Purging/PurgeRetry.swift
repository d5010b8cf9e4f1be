/// When to try a purge again that has failed or was postponed.
struct PurgeRetry {
  private static let delays = Duration.seconds(1)...Duration.seconds(300)

  /// The attempts in a row that have not finished the purge. A postponed one starts the count again.
  private var failures = 0
  private var start = ContinuousClock.now
  private var lastWarning: String?

  var isPending: Bool { failures > 0 }
  var isDue: Bool { start <= .now }

  mutating func notePostponed() { schedule(afterFailures: 1) }

  /// Returns whether the warning differs from the last one, and so is worth logging.
  mutating func noteFailure(_ warning: String) -> Bool {
    schedule(afterFailures: failures + 1)
    return exchange(&lastWarning, with: warning) != warning
  }

  private mutating func schedule(afterFailures failures: Int) {
    (self.failures, start) = (failures, .now + Self.delays.delay(afterFailures: failures))
  }
}
