import TallybookCLMDB
import TallybookCoding

/// Checks the leaves that a write transaction visits, before LMDB changes them.
///
/// LMDB changes a copy of the page on the heap, and trusts the page's offsets and sizes. Damage that no read notices
/// would make it write outside that copy.
struct LeafGuard {
  /// The handle of LMDB's list of tables.
  private static let catalog: MDB_dbi = 1

  private let map: Bytes
  private let pageSize: Int
  private var lastChecked = 0

  /// Nil if the environment has no tables. The transaction must not have changed anything yet.
  init?(for transaction: OpaquePointer?, of environment: Environment) {
    var (cursor, key, info) = (OpaquePointer?.none, MDB_val(), MDB_envinfo())
    defer { mdb_cursor_close(cursor) }
    guard mdb_cursor_open(transaction, Self.catalog, &cursor) == 0,
      mdb_cursor_get(cursor, &key, nil, MDB_FIRST) == 0,
      mdb_env_info(environment.handle, &info) == 0
    else { return nil }
    // LMDB does not tell where its map lies, but each page begins with its own number.
    pageSize = environment.pageSize
    let page = key.mv_data - Int(bitPattern: key.mv_data) % pageSize
    map = Bytes(start: page - (page.load(as: Int.self) &* pageSize), count: info.me_mapsize)
  }

  /// Whether the leaf that holds this key is sound. One that lies outside the map has been changed, and so checked.
  mutating func isSound(leafOf key: Bytes) -> Bool {
    let offset = Int(bitPattern: key.baseAddress) &- Int(bitPattern: map.baseAddress)
    guard map.indices.contains(offset), case let number = offset / pageSize, number != lastChecked else {
      return true
    }
    let page = Bytes(rebasing: map[(number * pageSize)...].prefix(pageSize))
    guard TreePage.isSound(page, number: number, of: .leaf) else { return false }
    lastChecked = number
    return true
  }
}
