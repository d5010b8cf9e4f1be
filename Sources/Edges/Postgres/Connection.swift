import Foundation
import TallybookCPostgres

/// An error from PostgreSQL or libpq, or a lost connection.
struct DatabaseError: Error {
  let message: String
  /// The SQLSTATE, if the server gave one.
  var code: String?
  /// Whether the server has not answered in time.
  var isSilence = false

  /// Whether the connection was cut, or the server has ended it.
  var isDisconnection: Bool { code.map { $0.hasPrefix("08") || $0.hasPrefix("57P") } ?? !isSilence }

  static let transactionPooling = DatabaseError(
    message:
      "it is reached through a pooler in transaction or statement mode, which cannot keep a node's locks. "
      + "Use session pooling (in PgBouncer, pool_mode = session), or connect to PostgreSQL itself",
    code: "0A000")
}

/// One libpq connection, in pipeline mode. It cannot be used after an error.
final class Connection {
  /// How long the server may stay silent.
  var patience = Duration.seconds(30)

  private let handle: OpaquePointer
  /// The name under which each statement has been prepared.
  private var prepared: [String: String] = [:]
  /// The warning that a commit has not waited for its standby.
  private var unconfirmed: String?
  /// Whether the last read may have left part of a TLS record with OpenSSL, where polling the socket misses it.
  private var mayHoldBytes = false

  init(to url: String) throws {
    // The URL may override the settings before it.
    let settings: KeyValuePairs = [
      "connect_timeout": "5", "target_session_attrs": "read-write", "fallback_application_name": "tallybook",
      "dbname": url, "client_encoding": "UTF8",
    ]
    let (names, values) = (CStrings(settings.map(\.key)), CStrings(settings.map(\.value)))
    guard
      let handle = withExtendedLifetime((names, values), { PQconnectdbParams(names.list, values.list, 1) })
    else { throw DatabaseError(message: "out of memory") }
    self.handle = handle
    guard PQstatus(handle) == CONNECTION_OK, PQsetnonblocking(handle, 1) == 0,
      PQenterPipelineMode(handle) == 1
    else { throw failure }
    PQsetNoticeReceiver(
      handle,
      { connection, notice in
        // The function's name is the same in every language, and the warning has no code of its own.
        guard let connection, Rows.field(.severity, of: notice) == "WARNING",
          Rows.field(.sourceFunction, of: notice) == "SyncRepWaitForLSN"
        else { return }
        Unmanaged<Connection>.fromOpaque(connection).takeUnretainedValue().unconfirmed =
          Rows.field(.message, of: notice)
      }, Unmanaged.passUnretained(self).toOpaque())
  }

  deinit { PQfinish(handle) }

  var serverVersion: Int { Int(PQserverVersion(handle)) / 10_000 }

  @discardableResult
  func run(_ statement: Statement) throws -> Rows { try run([statement])[0] }

  /// Runs statements in one round trip. Outside `begin`, each is a transaction of its own.
  @discardableResult
  func run(_ statements: [Statement]) throws -> [Rows] {
    unconfirmed = nil
    for statement in statements { try send(statement) }
    try flush()
    let results = try statements.map { _ in try result() }
    // A commit whose wait for a standby was cancelled succeeds, with nothing but a warning.
    if let unconfirmed { throw DatabaseError(message: unconfirmed) }
    return results
  }

  /// The payloads of the notifications that have come, or that come within `limit`.
  func notifications(within limit: Duration) throws -> [String] {
    func arrived() -> [String] {
      sequence(state: handle) { handle in
        guard let notification = PQnotifies(handle) else { return nil }
        defer { PQfreemem(notification) }
        return String(cString: notification.pointee.extra)
      }.map { $0 }
    }
    if case let early = arrived(), !early.isEmpty { return early }
    if try !read(within: min(limit, longestPoll)) { try consume() }
    return arrived()
  }

  /// The process id that the server announced on connecting. A pooler announces a made-up id.
  var announcedProcess: Int { Int(PQbackendPID(handle)) }

  /// The id of the server process that answers now. The query leaves no state in the session.
  func answeringProcess() throws -> Int? {
    guard PQsendQueryParams(handle, "select pg_backend_pid()", 0, nil, nil, nil, nil, Self.binary) == 1,
      PQpipelineSync(handle) == 1
    else { throw failure }
    try flush()
    return try result().integer
  }

  private func flush() throws {
    var silentSince = ContinuousClock.now
    while case let unsent = PQflush(handle), unsent != 0 {
      guard unsent > 0 else { throw failure }
      try receive(orSend: true, silentSince: &silentSince)
    }
  }

  private func send(_ statement: Statement) throws {
    let count = Int32(statement.parameters.count)
    let name = prepared[statement.text] ?? "s\(prepared.count)"
    if prepared.updateValue(name, forKey: statement.text) == nil {
      guard PQsendPrepare(handle, name, statement.text, count, statement.parameters.map(\.type)) == 1 else {
        throw failure
      }
    }
    let values = CStrings(bytes: statement.parameters.map(\.bytes))
    let isSent = withExtendedLifetime(values) {
      PQsendQueryPrepared(
        handle, name, count, values.list, statement.parameters.map { Int32(clamping: $0.bytes.count) },
        statement.parameters.map { _ in Self.binary }, Self.binary)
    }
    guard isSent == 1, PQpipelineSync(handle) == 1 else { throw failure }
  }

  /// The last result before the next pipeline sync point, at which its transaction has ended.
  private func result() throws -> Rows {
    var last: Rows?
    var silentSince = ContinuousClock.now
    while true {
      while PQisBusy(handle) == 1 { try receive(silentSince: &silentSince) }
      guard let rows = PQgetResult(handle).map(Rows.init) else {
        guard PQstatus(handle) == CONNECTION_OK else { throw failure }
        continue
      }
      switch rows.status {
      case PGRES_PIPELINE_SYNC: return last ?? rows
      case PGRES_COMMAND_OK, PGRES_TUPLES_OK: last = rows
      // A prepared statement is missing or already exists, so another client shares this session.
      case _ where ["26000", "42P05"].contains(rows.error?.code): throw DatabaseError.transactionPooling
      default: throw rows.error ?? failure
      }
    }
  }

  private func receive(orSend: Bool = false, silentSince: inout ContinuousClock.Instant) throws {
    let left = patience - silentSince.duration(to: .now)
    if try read(orSend: orSend, within: max(.zero, min(left, longestPoll))) {
      silentSince = .now
    } else if left > .zero {
      try consume()
    } else {
      throw DatabaseError(
        message: "it has not answered in \(Int(patience / .seconds(1))) seconds", isSilence: true)
    }
  }

  /// Reads if the socket gets ready, and returns whether it did. If not, the caller reads what OpenSSL may hold.
  ///
  /// libpq may read only half of a TLS record of 16 KiB, and does not say so. So after a read this does not wait.
  private func read(orSend: Bool = false, within limit: Duration) throws -> Bool {
    let isReady = wait(for: orSend ? POLLIN | POLLOUT : POLLIN, atMost: mayHoldBytes ? .zero : limit)
    mayHoldBytes = isReady && isEncrypted
    if isReady { try consume() }
    return isReady
  }

  private func consume() throws { guard PQconsumeInput(handle) == 1 else { throw failure } }

  private var isEncrypted: Bool { PQsslInUse(handle) == 1 || PQgssEncInUse(handle) == 1 }

  /// A record can also arrive just as OpenSSL is being drained. This bounds the wait for its second half.
  private var longestPoll: Duration { isEncrypted ? .milliseconds(100) : patience }

  private func wait(for events: Int32, atMost limit: Duration) -> Bool {
    var request = pollfd(fd: PQsocket(handle), events: Int16(events), revents: 0)
    return request.fd < 0 || poll(&request, 1, Int32(clamping: Int(limit / .milliseconds(1)))) != 0
  }

  private var failure: DatabaseError {
    // libpq has a line for each host that it tried, each followed by indented advice.
    let lines = String(cString: PQerrorMessage(handle)).split(separator: "\n").filter { $0.first != "\t" }
    return DatabaseError(message: lines.joined(separator: "; "))
  }

  private static let binary: Int32 = 1
}

/// Copies for C to read, in a list that ends with a null pointer.
private final class CStrings {
  let list: [UnsafePointer<CChar>?]

  convenience init(_ texts: [String]) { self.init(bytes: texts.map { Array($0.utf8) }) }

  init(bytes values: [[UInt8]]) {
    list =
      values.map { bytes in
        let copy = UnsafeMutablePointer<CChar>.allocate(capacity: bytes.count + 1)
        UnsafeMutableRawBufferPointer(start: copy, count: bytes.count).copyBytes(from: bytes)
        copy[bytes.count] = 0
        return UnsafePointer(copy)
      } + [nil]
  }

  deinit { for copy in list { copy?.deallocate() } }
}
