import TallybookCLMDB
import TallybookValues

/// A table of one open environment.
@usableFromInline
package struct TableID: Hashable, Sendable {
  let handle: MDB_dbi

  /// An environment holds this many tables, and LMDB has two of its own.
  package static let capacity = 512
  static let limit = capacity + 2

  /// Stands in where tables are only being declared.
  package static let placeholder = TableID(handle: 0)
}

/// LMDB's own transaction, with its codes turned into errors.
final class RawTransaction {
  /// The longest key that LMDB takes.
  static let keyLimit = 511

  /// Nil in one that stands in for a transaction.
  private let environment: Environment?
  @exclusivity(unchecked) private var handle: OpaquePointer?
  /// Whether each table is empty, once that has been looked up.
  private let emptiness = PerTable<Bool?>(nil)

  init() { environment = nil }

  init(_ environment: Environment, writes: Bool) throws {
    self.environment = environment
    let flags = writes ? 0 : UInt32(MDB_RDONLY)
    var code = mdb_txn_begin(environment.handle, nil, flags, &handle)
    if code == MDB_READERS_FULL {
      environment.clearDeadReaders()
      code = mdb_txn_begin(environment.handle, nil, flags, &handle)
    }
    try environment.check(code)
  }

  deinit { abort() }

  /// The number of the commit that a reader sees.
  var id: Int { Int(truncatingIfNeeded: mdb_txn_id(handle)) }

  /// After the end the handle is nil, which LMDB answers with an error.
  func abort() {
    mdb_txn_abort(handle)
    handle = nil
  }

  func commit() throws {
    defer { handle = nil }
    try check(mdb_txn_commit(handle), isCommit: true)
  }

  func open(table name: String, create: Bool) throws -> TableID {
    var table = MDB_dbi()
    try check(mdb_dbi_open(handle, name, create ? UInt32(MDB_CREATE) : 0, &table))
    return TableID(handle: table)
  }

  func value(in table: TableID, at key: Bytes) throws -> Bytes? {
    var key = MDB_val(key)
    var value = MDB_val()
    let code = mdb_get(handle, table.handle, &key, &value)
    if code == MDB_NOTFOUND { return nil }
    try check(code)
    return value.bytes
  }

  @inline(__always)
  func isEmpty(_ table: TableID) throws -> Bool {
    if let isEmpty = emptiness[table] { return isEmpty }
    var sizes = MDB_stat()
    try check(mdb_stat(handle, table.handle, &sizes))
    emptiness[table] = sizes.ms_entries == 0
    return sizes.ms_entries == 0
  }

  /// Writes changed rows, which are in key order.
  func apply(_ changed: ArraySlice<KeyOrder.Item>, to table: TableID) throws {
    emptiness[table] = nil
    let cursor = try cursor(table)
    let last = try cursor.last(before: nil).map { Array($0.key) }
    var isPastEnd = last == nil
    for place in changed.indices {
      if place + 8 < changed.endIndex { changed[place + 8].row.prefetch() }
      let row = changed[place].row
      guard row.knowledge == .changed else { continue }
      if !isPastEnd, let last { isPastEnd = last.withUnsafeBytes { compare(row.key, $0) > 0 } }
      if let value = row.value {
        try cursor.put(value, at: row.key, appending: isPastEnd)
      } else if !isPastEnd {
        try cursor.remove(row.key)
      }
    }
  }

  func cursor(_ table: TableID) throws -> RawCursor {
    var cursor: OpaquePointer?
    try check(mdb_cursor_open(handle, table.handle, &cursor))
    return RawCursor(handle: cursor, transaction: self)
  }

  @inline(__always)
  fileprivate func check(_ code: Int32, isCommit: Bool = false) throws {
    guard code != MDB_SUCCESS else { return }
    guard let environment else { throw Malformed("a table was used outside a transaction") }
    try environment.check(code, isCommit: isCommit)
  }
}

struct RawCursor: ~Copyable {
  typealias Row = (key: Bytes, value: Bytes)

  fileprivate let handle: OpaquePointer?
  fileprivate let transaction: RawTransaction

  deinit { mdb_cursor_close(handle) }

  /// The first row at or after `key`.
  func first(from key: Bytes) throws -> Row? {
    try key.isEmpty ? move(MDB_FIRST) : move(MDB_SET_RANGE, to: key)
  }

  /// The last row before `key`, or with nil the last of all.
  func last(before key: Bytes?) throws -> Row? {
    guard let key, try first(from: key) != nil else { return try move(MDB_LAST) }
    return try move(MDB_PREV)
  }

  func step(descending: Bool) throws -> Row? { try move(descending ? MDB_PREV : MDB_NEXT) }

  /// Appending, for a key past all others, fills pages whole where a put would split them.
  func put(_ value: Bytes, at key: Bytes, appending: Bool) throws {
    var key = MDB_val(key)
    var value = MDB_val(value)
    try transaction.check(mdb_cursor_put(handle, &key, &value, appending ? UInt32(MDB_APPEND) : 0))
  }

  func remove(_ key: Bytes) throws {
    if try move(MDB_SET_KEY, to: key) != nil { try transaction.check(mdb_cursor_del(handle, 0)) }
  }

  private func move(_ operation: MDB_cursor_op, to target: Bytes = Bytes(start: nil, count: 0)) throws -> Row?
  {
    var key = MDB_val(target)
    var value = MDB_val()
    let code = mdb_cursor_get(handle, &key, &value, operation)
    if code == MDB_NOTFOUND { return nil }
    try transaction.check(code)
    return (key.bytes, value.bytes)
  }
}

extension MDB_val {
  fileprivate init(_ bytes: Bytes) {
    self.init(mv_size: bytes.count, mv_data: UnsafeMutableRawPointer(mutating: bytes.baseAddress))
  }

  fileprivate var bytes: Bytes { Bytes(start: mv_data, count: mv_size) }
}
