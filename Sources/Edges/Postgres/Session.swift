import Tallybook

/// A connection that is set up for a book.
final class Session {
  private static let oldestServer = 14

  let connection: Connection
  /// How long the holder of a lock may be silent: the setting `tallybook.timeout`, or else the row `timeout` of
  /// `tallybook.settings`.
  let timeout: Duration
  var hasLock = false
  var isListening = false
  private var lastEviction = ContinuousClock.now
  private var bookID: Int?
  private let address: BookAddress
  private let storeID: String?

  init(_ address: BookAddress, storeID: String?) throws {
    connection = try Connection(to: address.url)
    guard connection.serverVersion >= Self.oldestServer else {
      throw DatabaseError(
        message: "it runs PostgreSQL \(connection.serverVersion), and \(Self.oldestServer) or later is needed"
      )
    }
    try connection.checkHasOwnSession(at: address.url)
    let stored = try connection.setting("timeout") ?? "10s"
    // Every statement must follow a primary key, in its order, even if it was planned while the tables were empty.
    let milliseconds = try connection.run(
      """
      select (1000 * extract(epoch from
          coalesce(nullif(current_setting('tallybook.timeout', true), ''), \(stored))::interval))::bigint,
        set_config('synchronous_commit',
          case current_setting('synchronous_commit') when 'remote_apply' then 'remote_apply' else 'on' end, false),
        set_config('default_transaction_isolation', 'read committed', false),
        set_config('idle_session_timeout', '0', false), set_config('client_min_messages', 'warning', false),
        set_config('enable_seqscan', 'off', false), set_config('enable_bitmapscan', 'off', false),
        set_config('jit', 'off', false)
      """
    ).integer
    timeout = .milliseconds(min(max(milliseconds ?? 0, 100), 3_600_000))
    connection.patience = max(.seconds(5), timeout * 3)
    try connection.run("select set_config('lock_timeout', \((timeout * 2).setting), false)")
    self.address = address
    self.storeID = storeID
  }

  /// Evicts a silent holder at most once per timeout, since listing all locks on every attempt would be too slow.
  func evictNowAndThen(from lock: AdvisoryLock) throws {
    guard lastEviction.duration(to: .now) >= timeout else { return }
    lastEviction = .now
    try connection.run(lock.evictSilentHolder(timeout: timeout))
  }

  /// The book's row; nil if it has none.
  func lookUp() throws -> (id: Int, metadata: BookMetadata)? {
    guard try connection.hasTables,
      var row = try connection.run(
        "select id, store, format, erasures from tallybook.books where name = \(address.book)"
      ).first
    else { return nil }
    return (row.integer(), BookMetadata(storeID: row.text(), format: row.integer(), erasures: row.text()))
  }

  /// The book's id in the tables.
  var book: Int {
    get throws {
      if let bookID { return bookID }
      guard let (id, metadata) = try lookUp() else {
        throw StoreError(
          .damaged,
          "The node has stopped, since there is no \(address). If a move there was cut short, run it again. "
            + "If the database has lost the book, 'tally move' makes it again from this node.")
      }
      guard metadata.storeID == storeID else {
        throw StoreError(
          .damaged,
          "The node has stopped, since \(address) is now another store, with a history other than its own. "
            + "'tally backup' saves what this node holds.")
      }
      bookID = id
      return id
    }
  }
}

extension Connection {
  /// Throws if a pooler lends this connection's session to others between transactions.
  fileprivate func checkHasOwnSession(at url: String) throws {
    let own = try answeringProcess()
    guard own != announcedProcess else { return }
    // A full session pool makes the second client wait, or rejects it.
    let second = try? Connection(to: url)
    second?.patience = .seconds(1)
    let other = try? second?.answeringProcess()
    guard other != own, try answeringProcess() == own else { throw DatabaseError.transactionPooling }
  }
}
