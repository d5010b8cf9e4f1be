/// Where a book sends its log messages and its measurements.
///
/// Both closures are called on any thread, and should return quickly.
public struct BookHooks: Sendable {
  /// How much a message matters. The raw values are those of swift-log's `Logger.Level`.
  @nonexhaustive
  public enum Level: String, Sendable {
    /// Background work has succeeded.
    case info
    /// A problem that the book has recovered from, or will retry.
    case warning
    /// A problem that needs an operator.
    case error
  }

  /// How long something took, in the form that swift-metrics' `Recorder` takes.
  public struct Metric: Sendable {
    /// `tallybook_command_seconds`, `tallybook_query_seconds` or `tallybook_job_seconds`.
    public let name: String
    /// The `name` of the command, query or job, and its `outcome`: `ok`, `cancelled` or a refusal's code.
    public let dimensions: [(String, String)]
    /// The seconds.
    public let value: Double
  }

  package let log: @Sendable (Level, String) -> Void
  private let metrics: (@Sendable (Metric) -> Void)?

  /// Hooks for `Book.open`.
  ///
  /// - Parameters:
  ///   - log: Takes each message. By default warnings and errors go to standard error.
  ///   - metrics: Takes a measurement for each `send`, each `query` and each job of `admin`.
  public init(
    log: (@Sendable (_ level: Level, _ message: String) -> Void)? = nil,
    metrics: (@Sendable (Metric) -> Void)? = nil
  ) {
    self.log = log ?? { @Sendable level, message in if level != .info { Store.warnOnStandardError(message) } }
    self.metrics = metrics
  }

  func timing<Result>(_ kind: String, _ name: @autoclosure () -> String, _ body: () throws -> Result) rethrows
    -> Result
  {
    guard metrics != nil else { return try body() }
    let start = ContinuousClock.now
    var failure: (any Error)?
    defer { record(kind, name(), since: start, failure: failure) }
    do { return try body() } catch {
      failure = error
      throw error
    }
  }

  package func timing<Result>(
    _ kind: String, _ name: @autoclosure () -> String, _ body: () async throws -> Result
  )
    async rethrows -> Result
  {
    guard metrics != nil else { return try await body() }
    let start = ContinuousClock.now
    var failure: (any Error)?
    defer { record(kind, name(), since: start, failure: failure) }
    do { return try await body() } catch {
      failure = error
      throw error
    }
  }

  private func record(
    _ kind: String, _ name: String, since start: ContinuousClock.Instant, failure: (any Error)?
  ) {
    let outcome = failure.map { $0 is CancellationError ? "cancelled" : Refusal($0).code.rawValue } ?? "ok"
    metrics?(
      Metric(
        name: "tallybook_\(kind)_seconds", dimensions: [("name", name), ("outcome", outcome)],
        value: start.duration(to: .now) / .seconds(1)))
  }
}
