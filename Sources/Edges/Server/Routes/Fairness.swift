import Tallybook

/// Keeps one caller from taking the server's threads, time or memory from the others.
struct Fairness: Sendable {
  /// A body of this size is slow to parse, so each caller's large bodies are handled one at a time.
  private static let largeBody = 16 << 10

  private let limits: RateLimits
  private let queries = KeyedLock()
  private let uploads = KeyedLock()
  let responses = ResponseBudget()

  init(_ limits: RateLimits) { self.limits = limits }

  /// Counts a request against its caller's limits.
  func admit(_ principal: Principal) throws {
    guard let holder = principal.holder else { return }
    try limits.check(.init(.time, holder))
    try limits.charge(.init(.user, holder))
  }

  /// Runs a query at once, unless another of the caller's is running.
  func queryIfFree<Result>(for principal: Principal, _ body: () throws -> Result) rethrows -> Result? {
    try queries.ifFree(for: principal.party) { try timing(for: principal, body) }
  }

  /// Runs a query once the caller's earlier ones are done, unless it is no longer wanted or allowed by then.
  func query<Result>(for principal: Principal, _ body: () throws -> Result) async throws -> Result {
    try await queries.taking(for: principal.party) {
      try checkIsStillWanted(by: principal)
      return try timing(for: principal, body)
    }
  }

  /// Runs work that sends commands, and charges the caller for the writer's time.
  func commands<Result>(
    of request: HTTPRequest, from principal: Principal, alone: Bool = false, _ body: () async throws -> Result
  ) async throws -> Result {
    defer { charge(Client.current?.timeUsed ?? .zero, to: principal) }
    guard alone || request.body.count > Self.largeBody else { return try await body() }
    return try await uploads.taking(for: principal.party) {
      try checkIsStillWanted(by: principal)
      return try await body()
    }
  }

  private func checkIsStillWanted(by principal: Principal) throws {
    if Client.current?.isGone == true { throw Refusal.clientGone }
    if let holder = principal.holder { try limits.check(.init(.time, holder)) }
  }

  private func timing<Result>(for principal: Principal, _ body: () throws -> Result) rethrows -> Result {
    let start = ContinuousClock.now
    defer { charge(start.duration(to: .now), to: principal) }
    return try body()
  }

  /// Only whole milliseconds are charged. The limit on requests covers faster work.
  private func charge(_ duration: Duration, to principal: Principal) {
    guard duration >= .milliseconds(1), let holder = principal.holder else { return }
    limits.overdraw(.init(.time, holder), by: Int(duration / .milliseconds(1)))
  }
}
