import Tallybook

/// The rate limits. Each case says what is counted, and per what key.
enum Limit: CaseIterable {
  /// Requests, for each user or display.
  case user
  /// Milliseconds of deciding and answering, for each user or display.
  case time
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
  /// Pictures that are uploaded, for each user.
  case upload
  /// Exports, for each user.
  case export
  /// New guests, for each client address.
  case guest
  /// Wrong show codes from those who need not log in, for each client address.
  case code

  /// As `--limit` spells it.
  var name: String { "\(self)" }

  /// The `reason` of the refusal when this limit is exceeded.
  var reason: String { name + "_limit" }

  var standard: Rate {
    switch self {
    case .user: Rate(count: 3000, period: .seconds(60))
    case .time: Rate(count: 30_000, period: .seconds(60))
    case .address: Rate(count: 60_000, period: .seconds(60))
    case .login: Rate(count: 600, period: .seconds(60))
    case .guess: Rate(count: 10, period: .seconds(600))
    case .account: Rate(count: 100, period: .seconds(3600))
    case .device: Rate(count: 10, period: .seconds(3600))
    case .mail: Rate(count: 500, period: .seconds(3600))
    case .recipient: Rate(count: 5, period: .seconds(3600))
    case .mailbox: Rate(count: 10, period: .seconds(3600))
    case .upload: Rate(count: 120, period: .seconds(3600))
    case .export: Rate(count: 5, period: .seconds(3600))
    case .guest: Rate(count: 6000, period: .seconds(3600))
    case .code: Rate(count: 60, period: .seconds(600))
    }
  }
}

/// A burst of `count`, and then `count` more in each period, evenly spread.
struct Rate {
  let count: Int
  let period: Duration
}

/// A refusal with a delay for `Retry-After`.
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
  /// Converts any error into the refusal that the client gets.
  init(serving error: any Error) { self = (error as? Throttled)?.refusal ?? Refusal(error) }
}

/// Leaky buckets, each stored as the time at which it will be empty.
final class RateLimits: Sendable {
  struct Bucket {
    let limit: Limit
    /// A hash, so that no holder can take much memory and the lock is held briefly. Its seed is random.
    fileprivate let key: Int

    init(_ limit: Limit, _ holder: some Hashable) {
      var hasher = Hasher()
      hasher.combine(limit)
      hasher.combine(holder)
      (self.limit, key) = (limit, hasher.finalize())
    }
  }

  private let rates: [Limit: (count: Int, period: Double)]
  private let start = ContinuousClock.now
  /// In seconds since `start`.
  private let emptyAt = Locked<[Int: Double]>([:])

  /// - Parameter rates: The limits to enforce. A limit without a rate is off.
  init(_ rates: [Limit: Rate]) { self.rates = rates.mapValues { ($0.count, $0.period / .seconds(1)) } }

  /// Adds `count` to a bucket, or throws if the bucket has no room.
  func charge(_ bucket: Bucket, count: Int = 1) throws {
    guard let rate = rates[bucket.limit] else { return }
    let (now, cost) = (now, rate.period * Double(min(count, rate.count)) / Double(rate.count))
    func fill(_ end: inout Double) -> Double {
      // Sums of doubles may come out a trifle too large.
      let excess = max(0, end - now) + cost - rate.period * (1 + 1e-9)
      if excess <= 0 { end = max(now, end) + cost }
      return excess
    }
    let excess = emptyAt.withLock { fill(&$0[bucket.key, default: 0]) }
    guard excess <= 0 else { throw Throttled(reason: bucket.limit.reason, seconds: Int(excess.rounded(.up))) }
  }

  /// Charges for work that is already done. The bucket may overflow by up to one more period.
  func overdraw(_ bucket: Bucket, by count: Int) {
    guard count > 0, let rate = rates[bucket.limit] else { return }
    let (now, cost) = (now, rate.period * Double(count) / Double(rate.count))
    emptyAt.withLock { $0[bucket.key] = min(max(now, $0[bucket.key] ?? 0) + cost, now + 2 * rate.period) }
  }

  /// Throws while a bucket overflows.
  func check(_ bucket: Bucket) throws {
    guard let rate = rates[bucket.limit], let end = emptyAt.withLock({ $0[bucket.key] }),
      case let excess = end - now - rate.period, excess > 0
    else { return }
    throw Throttled(reason: bucket.limit.reason, seconds: Int(excess.rounded(.up)))
  }

  /// Charges before running `body`, and refunds the charge if `counts` rejects the outcome. Charging first
  /// keeps a burst of concurrent attempts from all getting through.
  func charge<Value>(
    _ buckets: [Bucket], if counts: (Result<Value, any Error>) -> Bool, _ body: () async throws -> Value
  ) async throws -> Value {
    func refund(_ buckets: ArraySlice<Bucket>) { for bucket in buckets { try? charge(bucket, count: -1) } }
    for (index, bucket) in buckets.enumerated() {
      do { try charge(bucket) } catch {
        refund(buckets[..<index])
        throw error
      }
    }
    let result: Result<Value, any Error>
    do { result = .success(try await body()) } catch { result = .failure(error) }
    if !counts(result) { refund(buckets[...]) }
    return try result.get()
  }

  /// Uses a bucket as a mark, which lasts for an hour.
  func mark(_ bucket: Bucket) {
    let end = now + 3600
    emptyAt.withLock { $0[bucket.key] = end }
  }

  func isMarked(_ bucket: Bucket) -> Bool { emptyAt.withLock { $0[bucket.key] ?? 0 } > now }

  func forgetEmpty() {
    let now = now
    emptyAt.withLock { $0 = $0.filter { $0.value > now } }
  }

  private var now: Double { start.duration(to: .now) / .seconds(1) }
}
