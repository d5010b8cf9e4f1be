import Tallybook
import TallybookLog

/// A book's lock, keys and log of record in PostgreSQL.
package final class PostgresLog: SharedLog {
  /// The SQLSTATE of a wait for a lock that has timed out.
  private static let lockTimeout = "55P03"

  private let address: BookAddress
  private let storeID: String?
  private var session: Session?

  package init(_ address: BookAddress, storeID: String?) {
    self.address = address
    self.storeID = storeID
  }

  // MARK: - Books

  package func metadata() throws -> BookMetadata? { try connected { try $0.lookUp()?.metadata } }

  package func create(
    _ metadata: BookMetadata, cursors: [String: [UInt8]],
    fill: (_ append: (SharedCommit) throws -> Void) throws -> Void
  ) throws -> Bool {
    try connected { try $0.connection.createTables() }
    return try continuing { session in
      let connection = session.connection
      let added = try connection.run([
        "begin",
        """
        insert into tallybook.books (name, store, format, erasures)
        values (\(address.book), \(metadata.storeID), \(metadata.format), \(metadata.erasures))
        on conflict (name) do nothing returning id
        """,
      ])
      if let book = added[1].integer {
        try connection.run(cursors.map { Self.save(cursor: $1, named: $0, in: book) })
        try fill { try Self.checkAppended(connection.run(.append($0, to: book))) }
      }
      try connection.run("commit")
      return !added[1].isEmpty
    }
  }

  // MARK: - Following

  package func tip() throws -> SharedHead {
    try connected { try Self.tip(in: $0.connection.run(.tip(of: $0.book))) }
  }

  package func commits(past length: Int) throws -> [SharedCommit] {
    try continuing { session in
      try session.connection.run(.commits(of: session.book, past: length)).map { row in
        var row = row
        return try row.commit()
      }
    }
  }

  package func waitForCommit(atMost limit: Duration) throws -> Int? {
    try connected { session in
      let book = try "\(session.book) "
      guard session.isListening else {
        try session.connection.run("listen tallybook")
        session.isListening = true
        // Commits from before `listen` sent this session no notification, so the caller has to check for them.
        return nil
      }
      let end = ContinuousClock.now + limit
      while case let left = ContinuousClock.now.duration(to: end), left > .zero {
        let own = try session.connection.notifications(within: left).filter { $0.hasPrefix(book) }
        if !own.isEmpty { return own.compactMap { Int($0.dropFirst(book.count)) }.max() }
      }
      return nil
    }
  }

  // MARK: - Writing

  package func lock() throws -> SharedHead {
    let lock = AdvisoryLock("writer", of: address.book)
    func take(_ session: Session) throws -> SharedHead {
      session.hasLock = true
      return try Self.tip(
        in: session.connection.run([lock.take(timeout: session.timeout), .tip(of: session.book)])[1])
    }
    let tip = try connected { session -> SharedHead? in
      do { return try take(session) } catch let error as DatabaseError where error.code == Self.lockTimeout {
        return nil
      }
    }
    if let tip { return tip }
    disconnect()
    return try connected { session in
      try session.connection.run(lock.evictSilentHolder(timeout: session.timeout))
      return try take(session)
    }
  }

  package func append(_ commit: SharedCommit) throws {
    try continuing { session in
      // A transaction that notifies holds a cluster-wide lock until it ends, so the notification gets its own
      // transaction.
      let announcement = try "\(session.book) \(commit.end.length)"
      try Self.checkAppended(
        session.connection.run([
          .append(commit, to: session.book), "select pg_notify('tallybook', \(announcement))",
        ])[0])
    }
  }

  /// Makes an empty commit. Once the standbys have it, they have all earlier commits too.
  package func vouch() throws {
    _ = try continuing {
      try $0.connection.run("update tallybook.books set format = format where id = \($0.book)")
    }
  }

  package func purgeKeys() throws { try connected { try $0.connection.purgeKeys(of: $0.book) } }

  // MARK: - Leases

  package func claim(_ lease: String) throws -> Bool {
    let lock = AdvisoryLock(lease, of: address.book)
    return try connected { session in
      _ = try session.book
      session.hasLock = try !session.connection.run(lock.takeIfFree(timeout: session.timeout)).isEmpty
      if !session.hasLock { try session.evictNowAndThen(from: lock) }
      return session.hasLock
    }
  }

  package func renew() throws -> Duration {
    try continuing { session in
      guard session.hasLock else { throw DatabaseError(message: "the connection has ended") }
      try session.connection.run("select")
      return session.timeout
    }
  }

  package func release() {
    guard session?.hasLock == true else { return }
    session?.hasLock = false
    _ = try? continuing { try $0.connection.run(AdvisoryLock.releaseAll) }
  }

  package func cursors() throws -> [String: [UInt8]] {
    try connected { session in
      var cursors: [String: [UInt8]] = [:]
      for var row in try session.connection.run(
        "select name, content from tallybook.cursors where book = \(session.book)")
      {
        let name = row.text()
        cursors[name] = row.bytes()
      }
      return cursors
    }
  }

  package func save(cursor: [UInt8]?, named name: String) throws {
    _ = try continuing { try $0.connection.run(Self.save(cursor: cursor, named: name, in: $0.book)) }
  }

  // MARK: - The connection

  package func disconnect() { session = nil }

  /// Runs work that is safe to repeat. If the connection was closed while idle, it reconnects and tries again.
  func connected<Result>(_ body: (Session) throws -> Result) throws -> Result {
    try explaining {
      if let session {
        do { return try body(session) } catch let error as DatabaseError where error.isDisconnection {
          disconnect()
        }
      }
      let fresh = try Session(address, storeID: storeID)
      session = fresh
      return try body(fresh)
    }
  }

  /// Runs work that depends on the previous call's connection and its lock, so it never reconnects.
  private func continuing<Result>(_ body: (Session) throws -> Result) throws -> Result {
    try explaining {
      guard let session else { throw DatabaseError(message: "the connection has ended") }
      return try body(session)
    }
  }

  private func explaining<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch {
      disconnect()
      switch error {
      case let error as DatabaseError:
        throw StoreError(.unavailable, "Cannot use \(address): \(error.message).")
      case let fault as Malformed:
        throw StoreError(.damaged, "A row of \(address) cannot be read, for \(fault).")
      default: throw error
      }
    }
  }

  private static func tip(in rows: Rows) throws -> SharedHead {
    var row = rows.first
    return try row?.tip() ?? .empty
  }

  private static func checkAppended(_ rows: Rows) throws {
    if rows.isEmpty {
      throw DatabaseError(message: "another writer went past the book's lock, and nothing was written")
    }
  }

  private static func save(cursor: [UInt8]?, named name: String, in book: Int) -> Statement {
    guard let cursor else { return "delete from tallybook.cursors where book = \(book) and name = \(name)" }
    return """
      insert into tallybook.cursors values (\(book), \(name), \(cursor))
      on conflict (book, name) do update set content = excluded.content
      """
  }
}
