/// One place that may keep erased users' data, and the work that removes the data. A step is idempotent.
///
/// The engine runs the steps that it is given, so higher modules can add their own steps.
package struct PurgeStep: Sendable {
  package struct Request {
    /// The step must cover this many of the log's erasures, counted from the first.
    package let erasures: Int
    /// How long to wait for a lock; nil for as long as it takes.
    package let patience: Duration?
    /// How long to wait for a disk other than the store's; nil for as long as it takes.
    package let otherDiskTimeout: Duration?
    package let progress: ProgressReport?
  }

  /// Thrown by a step that has to wait for another process or thread. The step is retried without a warning.
  package struct Postponed: Error {}

  /// The step's name in the `purged` file and in `status`.
  package let name: String
  /// Returns once the removal is durable.
  let run: @Sendable (Store, Request) throws -> Void
  /// Retries the work that `run` skipped as unreachable. A long-running process calls this once a minute.
  let followUp: (@Sendable (Store) throws -> Void)?
  /// Whether the step has failed after being recorded as done, which can happen in a follow-up or a forced
  /// purge.
  let needsRetry: @Sendable (Store) -> Bool

  package init(
    _ name: String, run: @escaping @Sendable (Store, Request) throws -> Void,
    followUp: (@Sendable (Store) throws -> Void)? = nil,
    needsRetry: @escaping @Sendable (Store) -> Bool = { _ in false }
  ) {
    self.name = name
    self.followUp = followUp
    self.needsRetry = needsRetry
    self.run = run
  }

  /// Purges the old versions of keys that a shared book's database keeps.
  package static let database = PurgeStep("database") { store, _ in
    guard let node = store.node else { return }
    if let trouble = node.trouble { throw trouble }
    let session = node.newSession()
    defer { session.disconnect() }
    try session.purgeKeys()
  }
}

extension File {
  /// Runs `body` with the lock. Throws `PurgeStep.Postponed` if another holder keeps the lock for longer than
  /// `patience`.
  package func holding<Result>(patience: Duration?, _ body: () throws -> Result) throws -> Result {
    guard let patience else { return try holding(body) }
    guard lock(until: .now + patience) else { throw PurgeStep.Postponed() }
    defer { unlock() }
    return try body()
  }
}
