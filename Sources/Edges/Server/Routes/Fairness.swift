import Tallybook

/// Keeps one caller from taking the server's threads, time or memory from the others.
struct Fairness: Sendable {
  /// A body of this size takes long enough to parse that a caller's others wait for it.
  private static let largeBody = 16 << 10

  private let limits: RateLimits
  private let queries = Turns()
  private let uploads = Turns()
  let responses = ResponseBudget()

  init(_ limits: RateLimits) { self.limits = limits }

  /// Counts a request against its caller's limits.
  func admit(_ visitor: Visitor) throws {
    guard let holder = visitor.holder else { return }
    try limits.check(.init(.time, holder))
    try limits.charge(.init(.user, holder))
  }

  /// Runs a query at once, unless another of the caller's is running.
  func queryIfFree<Result>(for visitor: Visitor, _ body: () throws -> Result) rethrows -> Result? {
    try queries.ifFree(for: visitor.party) { try timing(for: visitor, body) }
  }

  /// Runs a query once the caller's earlier ones are done, unless it is no longer wanted or allowed by then.
  func query<Result>(for visitor: Visitor, _ body: () throws -> Result) async throws -> Result {
    try await queries.taking(for: visitor.party) {
      try checkIsStillWanted(by: visitor)
      return try timing(for: visitor, body)
    }
  }

  /// Runs what sends commands, and charges the caller for the writer's time.
  func commands<Result>(
    of request: HTTPRequest, from visitor: Visitor, alone: Bool = false, _ body: () async throws -> Result
  ) async throws -> Result {
    defer { charge(Client.current?.timeUsed ?? .zero, to: visitor) }
    guard alone || request.body.count > Self.largeBody else { return try await body() }
    return try await uploads.taking(for: visitor.party) {
      try checkIsStillWanted(by: visitor)
      return try await body()
    }
  }

  private func checkIsStillWanted(by visitor: Visitor) throws {
    if Client.current?.isGone == true { throw Refusal.clientGone }
    if let holder = visitor.holder { try limits.check(.init(.time, holder)) }
  }

  private func timing<Result>(for visitor: Visitor, _ body: () throws -> Result) rethrows -> Result {
    let start = ContinuousClock.now
    defer { charge(start.duration(to: .now), to: visitor) }
    return try body()
  }

  /// Whole milliseconds count. The limit on requests covers what is quicker.
  private func charge(_ duration: Duration, to visitor: Visitor) {
    guard duration >= .milliseconds(1), let holder = visitor.holder else { return }
    limits.overdraw(.init(.time, holder), by: Int(duration / .milliseconds(1)))
  }
}
