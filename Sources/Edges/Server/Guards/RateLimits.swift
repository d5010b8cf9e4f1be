import Synchronization
import Tallybook

/// What is counted, and for whom.
enum Limit: String, CaseIterable {
  /// Requests, for each user or display.
  case user
  /// Requests, for each client address.
  case address
  /// Passwords and ID tokens to check, for each client address.
  case login
  /// Wrong passwords or show codes, for each account and client address.
  case guess
  /// Wrong passwords or show codes, for each account from all addresses.
  case account
  /// Wrong passwords, for each account on a device where it has logged in before.
  case device
  /// Mail, for each client address.
  case mail
  /// Mail of one command, for each recipient and client address.
  case recipient
  /// Mail of one command, for each recipient from all addresses.
  case mailbox

  /// The reason of a refusal past it.
  var reason: String { "\(self)_limit" }

  var standard: Rate {
    switch self {
    case .user: Rate(count: 3000, period: .seconds(60))
    case .address: Rate(count: 60_000, period: .seconds(60))
    case .login: Rate(count: 600, period: .seconds(60))
    case .guess: Rate(count: 10, period: .seconds(600))
    case .account: Rate(count: 100, period: .seconds(3600))
    case .device: Rate(count: 10, period: .seconds(3600))
    case .mail: Rate(count: 500, period: .seconds(3600))
    case .recipient: Rate(count: 5, period: .seconds(3600))
    case .mailbox: Rate(count: 10, period: .seconds(3600))
    }
  }
}

/// So many at once, and then as many in each period, evenly spread.
struct Rate {
  let count: Int
  let period: Duration
}

/// A refusal that says when to come back.
struct Throttled: Error {
  static let busy = Throttled(reason: "busy", seconds: 5)

  let reason: String
  let seconds: Int

  func isBy(_ limits: Limit...) -> Bool { limits.contains { $0.reason == reason } }

  var refusal: Refusal {
    Refusal(.rateLimited, reason: reason, message: "There were too many requests. Try again in \(seconds) s.")
  }
}

extension Refusal {
  /// What a client is told of any error.
  init(serving error: any Error) { self = (error as? Throttled)?.refusal ?? Refusal(error) }
}

/// Leaky buckets. Each is one instant: when it will be empty.
final class RateLimits: Sendable {
  struct Bucket: Hashable {
    let limit: Limit
    let holder: String

    init(_ limit: Limit, _ holder: String) { (self.limit, self.holder) = (limit, holder.boundedKey) }
  }

  private let rates: [Limit: Rate]
  private let emptyAt = Mutex<[Bucket: ContinuousClock.Instant]>([:])

  /// - Parameter rates: A limit that is not in it does not apply.
  init(_ rates: [Limit: Rate]) { self.rates = rates }

  /// Counts in all of the buckets, or throws and counts in none.
  func charge(_ buckets: Bucket..., count: Int = 1) throws { try charge(buckets, count: count) }

  /// Counts what `body` does, unless `counts` then says that it need not have. Counting first keeps a burst of
  /// concurrent attempts from all getting in.
  func charge<Value>(
    _ buckets: [Bucket], if counts: (Result<Value, any Error>) -> Bool, _ body: () async throws -> Value
  ) async throws -> Value {
    try charge(buckets, count: 1)
    let result: Result<Value, any Error>
    do { result = .success(try await body()) } catch { result = .failure(error) }
    if !counts(result) { try charge(buckets, count: -1) }
    return try result.get()
  }

  func forgetEmpty() {
    let now = ContinuousClock.now
    emptyAt.withLock { $0 = $0.filter { $0.value > now } }
  }

  private func charge(_ buckets: [Bucket], count: Int) throws {
    try emptyAt.withLock { emptyAt in
      let now = ContinuousClock.now
      let filled = try buckets.compactMap { bucket -> (Bucket, ContinuousClock.Instant)? in
        guard let rate = rates[bucket.limit] else { return nil }
        let end = max(now, emptyAt[bucket] ?? now) + rate.period / rate.count * min(count, rate.count)
        let excess = now.duration(to: end) - rate.period
        guard excess <= .zero else {
          throw Throttled(reason: bucket.limit.reason, seconds: Int((excess / .seconds(1)).rounded(.up)))
        }
        return (bucket, end)
      }
      emptyAt.merge(filled) { $1 }
    }
  }
}
