import Tallybook
import TallybookCSQLite

/// An empty SQLite database in memory, on which nothing but a `SELECT` runs. For one thread.
final class SQLConnection {
  typealias Function = ([SQLValue]) throws -> SQLValue

  private final class RegisteredFunction {
    unowned let connection: SQLConnection
    let function: Function

    init(_ function: @escaping Function, in connection: SQLConnection) {
      (self.function, self.connection) = (function, connection)
    }
  }

  private static let memoryLimit = 512 << 20
  /// These load code, or call it by its address.
  private static let barredFunctions: Set = ["load_extension", "fts3_tokenizer"]
  private static let onlyReads = UsageError("SQL can only read the log. Give a SELECT.")

  let handle: OpaquePointer?
  /// The SQL functions that the statements prepared so far call.
  private(set) var calledFunctions: Set<String> = []
  /// Keeps alive the objects that SQLite has pointers to.
  private var registered: [AnyObject] = []
  /// The error that a callback threw, since SQLite passes on only a code.
  private var failure: (any Error)?

  init() throws {
    var opened: OpaquePointer?
    let status = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nil)
    handle = opened
    try check(status)
    sqlite3_hard_heap_limit64(Int64(Self.memoryLimit))
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0)
    // A sort spills to a temporary file at this size.
    try check(sqlite3_exec(handle, "PRAGMA cache_size = -16384; PRAGMA temp_store = FILE", nil, nil, nil))
  }

  deinit { sqlite3_close(handle) }

  /// A pointer by which a callback finds the object, which then lives as long as the connection.
  func retain(_ object: AnyObject) -> UnsafeMutableRawPointer {
    registered.append(object)
    return Unmanaged.passUnretained(object).toOpaque()
  }

  func addFunction(_ name: String, arguments: Int32, _ function: @escaping Function) throws {
    let status = sqlite3_create_function(
      handle, name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
      retain(RegisteredFunction(function, in: self)),
      { context, count, values in
        let registered = Unmanaged<RegisteredFunction>.fromOpaque(sqlite3_user_data(context))
          .takeUnretainedValue()
        let status = registered.connection.callback {
          try registered.function(SQLValue.arguments(values, count: count)).give(to: context)
        }
        if status != SQLITE_OK { sqlite3_result_error_code(context, status) }
      }, nil, nil)
    try check(status)
  }

  /// Makes SQLite refuse to prepare any statement that does more than read.
  ///
  /// - Parameter tables: The virtual tables to allow. Their first use writes to the schema in memory.
  func restrict(to tables: [String]) throws {
    try check(sqlite3_exec(handle, "SELECT 1 FROM \(tables.joined(separator: ", ")) LIMIT 0", nil, nil, nil))
    let status = sqlite3_set_authorizer(
      handle,
      { owner, action, _, name, _, _ in
        guard action == SQLITE_FUNCTION, let owner, let name else {
          return [SQLITE_SELECT, SQLITE_READ, SQLITE_RECURSIVE].contains(action) ? SQLITE_OK : SQLITE_DENY
        }
        let function = String(cString: name).lowercased()
        Unmanaged<SQLConnection>.fromOpaque(owner).takeUnretainedValue().calledFunctions.insert(function)
        return SQLConnection.barredFunctions.contains(function) ? SQLITE_DENY : SQLITE_OK
      }, Unmanaged.passUnretained(self).toOpaque())
    try check(status)
  }

  /// Prepares a single statement, which must return rows and write nothing.
  func prepare(_ sql: String) throws -> SQLStatement {
    guard !sql.utf8.contains(0) else { throw UsageError("The SQL holds a null character. Save it as UTF-8.") }
    return try sql.withCString { start in
      var rest: UnsafePointer<CChar>? = start
      func next() throws -> SQLStatement? {
        while let text = rest, text.pointee != 0 {
          var prepared: OpaquePointer?
          try check(sqlite3_prepare_v2(handle, text, -1, &prepared, &rest))
          guard let prepared else { continue }
          let statement = SQLStatement(prepared, of: self)
          guard sqlite3_stmt_readonly(prepared) != 0, !statement.columns.isEmpty else { throw Self.onlyReads }
          // SQLite would take a parameter that nothing binds as null.
          guard sqlite3_bind_parameter_count(prepared) == 0 else {
            let name = sqlite3_bind_parameter_name(prepared, 1).map { String(cString: $0) } ?? "?"
            throw UsageError("SQL: the parameter \(name.quoted) has no value. Write the value in its place.")
          }
          return statement
        }
        return nil
      }
      guard let statement = try next() else { throw UsageError("The SQL is empty. Give a SELECT.") }
      guard try next() == nil else { throw UsageError("Give one statement at a time.") }
      return statement
    }
  }

  /// Runs the body of a callback from SQLite, and saves any error for `check` to throw.
  func callback(_ body: () throws -> Void) -> Int32 {
    do {
      try body()
      return SQLITE_OK
    } catch {
      failure = error
      return SQLITE_ERROR
    }
  }

  func check(_ status: Int32) throws {
    guard status != SQLITE_OK else { return }
    let message = String(cString: sqlite3_errmsg(handle))
    switch status {
    case _ where failure != nil: throw failure.take() ?? UsageError(message)
    case SQLITE_AUTH, SQLITE_READONLY: throw Self.onlyReads
    case SQLITE_NOMEM, SQLITE_TOOBIG:
      throw Refusal.tooLarge(
        "too_much_memory",
        "The statement needs more memory than SQL may use, \(Self.memoryLimit >> 20) MiB at most.")
    case SQLITE_FULL, SQLITE_IOERR, SQLITE_CANTOPEN:
      throw StoreError(
        .unavailable, "Cannot sort in a temporary file: \(message). SQLITE_TMPDIR names another folder.")
    default: throw UsageError("SQL: \(message).")
    }
  }
}

/// A prepared `SELECT`.
final class SQLStatement {
  let columns: [String]
  private let handle: OpaquePointer
  private let connection: SQLConnection

  fileprivate init(_ handle: OpaquePointer, of connection: SQLConnection) {
    (self.handle, self.connection) = (handle, connection)
    columns = (0..<sqlite3_column_count(handle)).map { index in
      sqlite3_column_name(handle, index).map { String(cString: $0) } ?? ""
    }
  }

  deinit { sqlite3_finalize(handle) }

  /// The type of a column that comes straight from a table.
  func declaredType(ofColumn index: Int) -> String? {
    sqlite3_column_decltype(handle, Int32(index)).map { String(cString: $0) }
  }

  /// Nil after the last.
  func nextRow() throws -> [SQLValue]? {
    let status = sqlite3_step(handle)
    guard status == SQLITE_ROW else {
      try connection.check(status == SQLITE_DONE ? SQLITE_OK : status)
      return nil
    }
    return columns.indices.map { SQLValue(sqlite3_column_value(handle, Int32($0))) }
  }
}
