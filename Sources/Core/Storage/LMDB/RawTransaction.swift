import TallybookCLMDB
import TallybookCoding

/// A table of one open environment.
@usableFromInline
package struct TableID: Hashable, Sendable {
  let handle: MDB_dbi
  /// The seed of its blocks' checksums; 0 where each row is an entry of LMDB, without one.
  var checksumSeed: UInt32 = 0

  /// An environment holds this many tables, and LMDB has two of its own.
  package static let capacity = 577
  static let limit = capacity + 2

  /// Stands in where tables are only being declared.
  package static let placeholder = TableID(handle: 0)
}

/// LMDB's own transaction, with its codes turned into errors and its rows checked.
final class RawTransaction {
  /// The longest key that LMDB takes.
  static let keyLimit = 511

  private struct TableState {
    var isEmpty: Bool?
    /// A cursor shared by lookups and appends, none of which rely on its position.
    var cursor: OpaquePointer?
  }

  /// LMDB has no room left for a nested transaction's pages.
  private struct NoRoomToNest: Error {}

  /// Nil in a placeholder transaction.
  private let environment: Environment?
  /// The error that any use of a placeholder transaction throws.
  private var absence: (any Error)?
  /// Nil in a write transaction, whose changed pages lie outside the map.
  let mappedPageSize: Int?
  @exclusivity(unchecked) private var handle: OpaquePointer?
  private var isNested = false
  private var hasFailed = false
  /// Only a write transaction on views has one.
  @exclusivity(unchecked) private var leafGuard: LeafGuard?
  /// By the table's handle.
  @exclusivity(unchecked) private var tables: [TableState] = []
  @exclusivity(unchecked) private(set) var damage: StoreError?
  /// Whether a block that fails its checksum is read all the same, for an audit to name its rows.
  @exclusivity(unchecked) var showsDamage = false
  /// The last key of the last such block.
  @exclusivity(unchecked) var damagedBlock: [UInt8]?

  init(failingWith error: any Error) { (environment, mappedPageSize, absence) = (nil, nil, error) }

  init(_ environment: Environment, writes: Bool) throws {
    self.environment = environment
    mappedPageSize = writes ? nil : environment.pageSize
    let flags = writes ? 0 : UInt32(MDB_RDONLY)
    var code = mdb_txn_begin(environment.handle, nil, flags, &handle)
    if code == MDB_READERS_FULL {
      environment.clearDeadReaders()
      code = mdb_txn_begin(environment.handle, nil, flags, &handle)
    }
    try environment.check(code)
    if writes, environment.durability == .unflushed { leafGuard = LeafGuard(for: handle, of: environment) }
  }

  private init(within parent: RawTransaction) throws {
    (environment, mappedPageSize, isNested) = (parent.environment, nil, true)
    leafGuard = parent.leafGuard
    parent.closeCursors()
    try check(mdb_txn_begin(environment?.handle, parent.handle, 0, &handle))
  }

  deinit { abort() }

  /// The number of the commit that a reader sees.
  var id: Int { Int(truncatingIfNeeded: mdb_txn_id(handle)) }

  /// After the end the handle is nil, which LMDB answers with an error.
  func abort() {
    closeCursors()
    mdb_txn_abort(handle)
    handle = nil
  }

  func commit() throws {
    closeCursors()
    defer { handle = nil }
    try check(mdb_txn_commit(handle), isCommit: true)
    if let environment, environment.durability == .flushed, mappedPageSize == nil, !isNested {
      try check(environment.flushDrive(), isCommit: true)
    }
  }

  /// Writes one part of a large change, in a nested transaction.
  ///
  /// LMDB inserts each changed page into a sorted array, so a transaction that reuses scattered free pages takes
  /// quadratic time. A nested transaction has a short array of its own, which its commit merges in one pass.
  func writePart(_ body: (RawTransaction) throws -> Void) throws {
    do {
      let nested = try RawTransaction(within: self)
      defer { nested.abort() }
      try body(nested)
      try nested.commit()
    } catch is NoRoomToNest {
      // The array holds 131,071 pages. Only this transaction can make room, by writing its own pages out early.
      try body(self)
    }
  }

  func open(table name: String, create: Bool, checked: Bool) throws -> TableID {
    var table = MDB_dbi()
    try check(mdb_dbi_open(handle, name, create ? UInt32(MDB_CREATE) : 0, &table))
    return TableID(handle: table, checksumSeed: checked ? RowChecksum.seed(forTable: name) : 0)
  }

  func value(in table: TableID, at key: Bytes) throws -> Bytes? {
    try isEmpty(table) ? nil : sharedCursor(table).value(at: key)
  }

  @inline(__always)
  func isEmpty(_ table: TableID) throws -> Bool {
    let slot = slot(for: table)
    if let isEmpty = tables[slot].isEmpty { return isEmpty }
    let isEmpty = try count(of: table) == 0
    tables[slot].isEmpty = isEmpty
    return isEmpty
  }

  /// The entries of LMDB, which in a checked table are blocks.
  func count(of table: TableID) throws -> Int {
    var sizes = MDB_stat()
    try check(mdb_stat(handle, table.handle, &sizes))
    return sizes.ms_entries
  }

  func append(_ value: Bytes, to table: TableID, at key: Bytes) throws {
    tables[slot(for: table)].isEmpty = nil
    try sharedCursor(table).put(value, at: key, appending: true)
  }

  /// Writes changed rows, which are in key order.
  func apply(_ changed: Slice<KeyOrder.Items>, to table: TableID) throws {
    tables[slot(for: table)].isEmpty = nil
    let cursor = try sharedCursor(table)
    guard !cursor.isChecked else {
      var writer = BlockWriter(cursor)
      return try writer.apply(changed)
    }
    for row in changed.lazy.map(\.row) {
      try row.newest?.value.map { try cursor.put($0, at: row.key, appending: false) }
        ?? cursor.remove(row.key)
    }
  }

  func remove(_ range: ByteRange, from table: TableID) throws {
    tables[slot(for: table)].isEmpty = nil
    let cursor = try sharedCursor(table)
    try range.withBounds { lower, _ in
      guard !cursor.isChecked else {
        var writer = BlockWriter(cursor)
        return try writer.remove(range, from: lower)
      }
      while let key = try cursor.first(from: lower)?.key, range.contains(key) { try cursor.remove(key) }
    }
  }

  /// A cursor that the caller has to close.
  func cursor(_ table: TableID) throws -> RawCursor {
    var cursor: OpaquePointer?
    try check(mdb_cursor_open(handle, table.handle, &cursor))
    return RawCursor(handle: cursor, checksumSeed: table.checksumSeed, transaction: self)
  }

  @inline(__always)
  func check(_ code: Int32, isCommit: Bool = false) throws {
    if code != MDB_SUCCESS { try fail(code, isCommit: isCommit) }
  }

  /// Throws unless the page that holds a stored key is safe for this transaction to change.
  func checkLeaf(of key: Bytes) throws {
    if leafGuard?.isSound(leafOf: key) == false { throw damaged("a page is unsound") }
  }

  /// Notes that a row is not what was written.
  @inline(never)
  func damaged(_ what: String) -> any Error {
    guard let environment else { return Malformed(what) }
    damage = environment.noteDamage(what)
    return damage ?? Malformed(what)
  }

  @inline(never)
  private func fail(_ code: Int32, isCommit: Bool) throws {
    if let absence { throw absence }
    if isNested, code == MDB_TXN_FULL { throw NoRoomToNest() }
    // LMDB reports no error if it cannot find a table's root. It only refuses every call after that.
    let code = code == MDB_BAD_TXN && (!hasFailed || damage != nil) ? MDB_CORRUPTED : code
    hasFailed = true
    do { try environment?.check(code, isCommit: isCommit) } catch let error as StoreError
      where error.kind == .damaged
    {
      damage = error
      throw error
    }
  }

  private func sharedCursor(_ table: TableID) throws -> RawCursor {
    let slot = slot(for: table)
    if tables[slot].cursor == nil { tables[slot].cursor = try cursor(table).handle }
    return RawCursor(handle: tables[slot].cursor, checksumSeed: table.checksumSeed, transaction: self)
  }

  @inline(__always)
  private func slot(for table: TableID) -> Int {
    let slot = Int(table.handle)
    if slot >= tables.count { tables += repeatElement(TableState(), count: slot + 1 - tables.count) }
    return slot
  }

  private func closeCursors() {
    for table in tables { mdb_cursor_close(table.cursor) }
    tables = []
  }
}
