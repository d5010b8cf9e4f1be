import TallybookCLMDB
import TallybookCoding

/// LMDB's own cursor. In a checked table each entry is a `RowBlock`, and it checks every one that it stops at.
///
/// Damage to a key or a branch page can hide an entry. So when a seek finds a gap, the cursor also checks the entries
/// on both sides, and their order.
struct RawCursor {
  typealias Row = (key: Bytes, value: Bytes)

  let handle: OpaquePointer?
  let checksumSeed: UInt32
  let transaction: RawTransaction

  func close() { mdb_cursor_close(handle) }

  var isChecked: Bool { checksumSeed != 0 }

  func value(at key: Bytes) throws -> Bytes? {
    guard isChecked else { return try move(MDB_SET_KEY, to: key)?.value }
    return try block(reaching: key).flatMap { try RowBlock($0.value).value(at: key) }
  }

  /// The first entry at or after `key`.
  func first(from key: Bytes) throws -> Row? {
    try key.isEmpty ? move(MDB_FIRST) : move(MDB_SET_RANGE, to: key)
  }

  /// The first block that holds a row at or after `key`.
  func block(reaching key: Bytes) throws -> Row? {
    let next = try first(from: key)
    if key.isEmpty { return next }
    if let next, compare(next.key, key) >= 0, try RowBlock(next.value).begins(by: key) { return next }
    let hasPrevious = try previous(to: key, from: next) != nil
    return next == nil ? nil : try move(hasPrevious ? MDB_NEXT : MDB_FIRST)
  }

  /// The last entry before `key`, or with nil the last of all.
  func last(before key: Bytes?) throws -> Row? {
    guard let key, !key.isEmpty else { return key == nil ? try move(MDB_LAST) : nil }
    return try previous(to: key, from: move(MDB_SET_RANGE, to: key))
  }

  func step(descending: Bool) throws -> Row? { try move(descending ? MDB_PREV : MDB_NEXT) }

  /// Appending, for a key past all others, fills pages whole where a put would split them.
  func put(_ value: Bytes, at key: Bytes, appending: Bool) throws {
    var storedKey = MDB_val(key)
    var room = MDB_val(mv_size: value.count + (checksumSeed == 0 ? 0 : RowChecksum.size), mv_data: nil)
    try transaction.check(
      mdb_cursor_put(handle, &storedKey, &room, UInt32(MDB_RESERVE | (appending ? MDB_APPEND : 0))))
    value.copy(to: room.mv_data)
    guard checksumSeed != 0 else { return }
    room.mv_data.storeBytes(
      of: RowChecksum.of(key, value, seed: checksumSeed), toByteOffset: value.count, as: UInt32.self)
  }

  func remove(_ key: Bytes) throws {
    if try move(MDB_SET_KEY, to: key) != nil { try transaction.check(mdb_cursor_del(handle, 0)) }
  }

  /// Steps back from the first row at or after `key`, or from the end if there is none.
  private func previous(to key: Bytes, from next: Row?) throws -> Row? {
    let previous = try move(next == nil ? MDB_LAST : MDB_PREV)
    if checksumSeed != 0,
      previous.map({ compare($0.key, key) >= 0 }) == true || next.map({ compare($0.key, key) < 0 }) == true
    {
      throw transaction.damaged("its rows are out of order")
    }
    return previous
  }

  private func move(_ operation: MDB_cursor_op, to target: Bytes = Bytes(start: nil, count: 0)) throws -> Row?
  {
    var storedKey = MDB_val(target)
    var stored = MDB_val()
    let code = mdb_cursor_get(handle, &storedKey, &stored, operation)
    if code == MDB_NOTFOUND { return nil }
    try transaction.check(code)
    let key = storedKey.bytes
    guard checksumSeed != 0 else { return (key, stored.bytes) }

    if let pageSize = transaction.mappedPageSize {
      guard RowChecksum.isInBounds(key, pageSize: pageSize),
        RowChecksum.isInBounds(stored.bytes, pageSize: pageSize)
      else { throw transaction.damaged("a row reaches past its page") }
    } else {
      try transaction.checkLeaf(of: key)
    }
    let value = Bytes(start: stored.mv_data, count: max(0, stored.mv_size &- RowChecksum.size))
    guard stored.mv_size >= RowChecksum.size,
      stored.bytes.loadUnaligned(fromByteOffset: value.count, as: UInt32.self)
        == RowChecksum.of(key, value, seed: checksumSeed)
    else {
      guard transaction.showsDamage else { throw transaction.damaged("a row fails its checksum") }
      transaction.damagedBlock = Array(key)
      return (key, value)
    }
    return (key, value)
  }
}

extension MDB_val {
  fileprivate init(_ bytes: Bytes) {
    self.init(mv_size: bytes.count, mv_data: UnsafeMutableRawPointer(mutating: bytes.baseAddress))
  }

  fileprivate var bytes: Bytes { Bytes(start: mv_data, count: mv_size) }
}
