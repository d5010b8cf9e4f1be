/// Chooses the outbox's next mail to send. Each failed mail has its own retry delay, and new mail goes first.
struct MailSchedule {
  private struct Retry {
    let attempts: Int
    /// Nil if the policy has no retries.
    let due: ContinuousClock.Instant?
    let error: any Error
  }

  private let policy: DeliveryPolicy
  /// The position of the last mail that has had its first attempt.
  private var lastTried = 0
  private var retries: [Int: Retry] = [:]

  init(_ policy: DeliveryPolicy) { self.policy = policy }

  /// While any mail waits for a retry, the outbox is checked again after the policy's first delay, or a
  /// second at most.
  var wakingPolicy: DeliveryPolicy {
    policy.delay(afterAttempts: 1).map { min($0, .seconds(1)) }.map { .continuous(retryingAfter: $0...$0) }
      ?? policy
  }

  /// The error of the oldest mail that waits for a retry.
  var failure: (any Error)? { retries.min { $0.key < $1.key }?.value.error }

  mutating func next(in context: Context) throws -> (position: Int, mail: OutgoingMail)? {
    if let new = try context.waitingMail(from: lastTried + 1) { return new }
    let now = ContinuousClock.now
    while let position = retries.first(where: { $0.value.due.map { $0 <= now } == true })?.key {
      if let waiting = try context.waitingMail(from: position), waiting.position == position {
        return waiting
      }
      retries[position] = nil
    }
    return nil
  }

  mutating func noteSent(_ position: Int) { (lastTried, retries[position]) = (max(lastTried, position), nil) }

  mutating func postpone(_ position: Int, after error: any Error) {
    let attempts = (retries[position]?.attempts ?? 0) + 1
    lastTried = max(lastTried, position)
    retries[position] = Retry(
      attempts: attempts, due: policy.delay(afterAttempts: attempts).map { .now + $0 }, error: error)
  }
}
