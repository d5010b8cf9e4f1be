import Foundation
import Tallybook

/// `GET /healthz` and `GET /readyz`. Anybody may ask them, so requests that come together share one check.
actor HealthChecks {
  private struct Check {
    let task: Task<Void, any Error>
    /// Nil while the check is running.
    var expires: ContinuousClock.Instant?
  }

  private enum Kind { case queries, commands }

  private let book: Book
  private var checks: [Kind: Check] = [:]

  init(_ book: Book) { self.book = book }

  /// Throws the error that a query would get now.
  func checkQueries() async throws {
    try await share(.queries, for: .milliseconds(20)) { [book] in
      try await offPool { try book.store.queries.read { _ in } }
    }
  }

  /// Throws the error that a command would get now. A tick takes the locks, but writes only if it has an id.
  /// After a failed commit the tick gets an id, since a server that is out of rotation has no other write to
  /// prove its recovery.
  func checkCommands() async throws {
    try await share(.commands, for: .milliseconds(250)) { [book] in
      try await book.send(Tick(), as: .operator, id: book.store.isCommitFailing ? UUID().uuidString : nil)
    }
  }

  private func share(_ kind: Kind, for life: Duration, _ body: @escaping @Sendable () async throws -> Void)
    async throws
  {
    if let check = checks[kind], check.expires.map({ .now < $0 }) != false {
      return try await check.task.value
    }
    let task = Task.detached(operation: body)
    checks[kind] = Check(task: task)
    defer { checks[kind]?.expires = .now + life }
    try await task.value
  }
}
