extension ClosedRange<Duration> {
  /// Exponential backoff: the lower bound after the first failure, then twice as long each time, up to the upper bound.
  package func delay(afterFailures failures: Int) -> Duration {
    (1..<Swift.max(1, Swift.min(failures, 64))).reduce(lowerBound) { delay, _ in
      delay > upperBound / 2 ? upperBound : delay * 2
    }
  }
}
