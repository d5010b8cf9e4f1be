import Foundation
import Synchronization
import TallybookCoding

/// Rows of one table that a `MemTable` has changed. They are all of them, unless the memtable has spilled: then a
/// table's changes are a chain of such segments, and each row is in one.
///
/// The writer only appends to a list. Whoever needs the rows in key order sorts what is new, so a table that nobody
/// scans is sorted once, on its way to LMDB.
final class ChangedRows {
  let table: TableID
  let earlier: ChangedRows?
  private let list: Atomic<UnsafeMutablePointer<MemRow>>
  private let count = Atomic(1)
  @exclusivity(unchecked) private var capacity = 8
  /// An `NSLock`, because a `Mutex` spins and this lock is held for too long for that.
  private let orderLock = NSLock()
  @exclusivity(unchecked) private var order = KeyOrder()
  /// Takes the place of `order` once the segment is closed. It lies in the arena.
  @exclusivity(unchecked) private var finalOrder: KeyOrder.Items?

  init(of table: TableID, after earlier: ChangedRows?, first: MemRow, in arena: inout Arena) {
    let list = arena.allocate(MemRow.self, count: 8)
    list.initialize(to: first)
    (self.table, self.earlier) = (table, earlier)
    self.list = Atomic(list)
  }

  /// Only the writer may ask, or anybody once the memtable changes no more.
  var isClosed: Bool { finalOrder != nil }

  /// Returns false if the segment is closed.
  @inline(__always)
  func append(_ row: MemRow, in arena: inout Arena) -> Bool {
    guard !isClosed else { return false }
    let end = count.load(ordering: .relaxed)
    if end == capacity { grow(in: &arena) }
    (list.load(ordering: .relaxed) + end).initialize(to: row)
    count.store(end &+ 1, ordering: .releasing)
    return true
  }

  /// Sorts the rows for good, and moves their order from the heap to the arena.
  func close(in arena: inout Arena) {
    var items = UnsafeMutableBufferPointer(
      start: arena.allocate(KeyOrder.Item.self, count: rows.count), count: rows.count)
    _ = items.initialize(fromContentsOf: rows.lazy.map(KeyOrder.Item.init))
    items.sortByKey()
    orderLock.withLock { (order, finalOrder) = (KeyOrder(), KeyOrder.Items(items)) }
  }

  /// The first rows within the bounds, or with `descending` the last.
  func stretch(_ bounds: KeyOrder.Bounds, descending: Bool) -> KeyOrder.Stretch {
    orderLock.withLock {
      if let finalOrder { return KeyOrder.Stretch(of: finalOrder, bounds, descending) }
      order.add(rows.dropFirst(order.count))
      return order.stretch(bounds, descending)
    }
  }

  /// The rows that LMDB has to be told of, in key order.
  func sorted(in arena: inout Arena) -> KeyOrder.Items {
    let rows = rows
    let start = arena.allocate(KeyOrder.Item.self, count: rows.count)
    var count = 0
    func add(_ item: KeyOrder.Item) {
      (start + count).initialize(to: item)
      count += 1
    }
    if let finalOrder {
      for item in finalOrder where item.row.isChanged { add(item) }
      return KeyOrder.Items(start: start, count: count)
    }
    for (index, row) in rows.enumerated() {
      if index + 16 < rows.count {
        rows[index + 16].prefetch()
        rows[index + 8].prefetchValue()
      }
      if row.isChanged { add(KeyOrder.Item(row)) }
    }
    var items = UnsafeMutableBufferPointer(start: start, count: count)
    items.sortByKey()
    return KeyOrder.Items(items)
  }

  private var rows: UnsafeBufferPointer<MemRow> {
    // The count is loaded before the list, so the list is always long enough for it.
    let count = count.load(ordering: .acquiring)
    return UnsafeBufferPointer(start: list.load(ordering: .acquiring), count: count)
  }

  @inline(never)
  private func grow(in arena: inout Arena) {
    let larger = arena.allocate(MemRow.self, count: 2 * capacity)
    larger.initialize(from: list.load(ordering: .relaxed), count: capacity)
    capacity *= 2
    list.store(larger, ordering: .releasing)
  }
}
