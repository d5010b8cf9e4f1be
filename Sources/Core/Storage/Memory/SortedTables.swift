import Dispatch

extension MemTable {
  /// Whether writing the memtable takes long enough to repay another thread and nested transactions.
  var isLarge: Bool { rowCount > 10_000 }

  /// Visits each segment's changed rows in key order, a part at a time. The memtable must change no more.
  func forEachSortedPart(ofAtMost count: Int, _ visit: (TableID, ArraySlice<KeyOrder.Item>) throws -> Void)
    rethrows
  {
    finishWrites()
    try forEachSortedSegment { table, sorted in
      for start in stride(from: 0, to: sorted.count, by: count) {
        try visit(table, sorted[start...].prefix(count))
      }
    }
  }

  /// The segments of a large memtable are sorted on another core, while `visit` writes those before them.
  private func forEachSortedSegment(_ visit: (TableID, [KeyOrder.Item]) throws -> Void) rethrows {
    guard isLarge else {
      for segment in segments { try visit(segment.table, segment.sorted) }
      return
    }
    let queue = DispatchQueue(label: "tallybook.sort")
    // No sort may outlive the rows.
    defer { queue.sync {} }
    var sorts = segments.filter { !$0.isClosed }.map { BackgroundSort($0, on: queue) }[...]
    for segment in segments where segment.isClosed { try visit(segment.table, segment.sorted) }
    while let sort = sorts.popFirst() { try visit(sort.table, sort.wait()) }
  }
}

/// Sendable because `done` hands the items from one thread to the other.
private final class BackgroundSort: @unchecked Sendable {
  private let rows: ChangedRows
  private let done = DispatchGroup()
  private var items: [KeyOrder.Item] = []

  init(_ rows: ChangedRows, on queue: DispatchQueue) {
    self.rows = rows
    queue.async(group: done) { self.items = self.rows.sorted }
  }

  var table: TableID { rows.table }

  func wait() -> [KeyOrder.Item] {
    done.wait()
    return exchange(&items, with: [])
  }
}
