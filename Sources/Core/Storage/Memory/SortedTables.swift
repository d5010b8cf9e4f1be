import Dispatch

extension MemTable {
  /// Visits each segment's changed rows in key order. The memtable must change no more.
  ///
  /// The segments of a large one are sorted on another core, while `visit` writes those before them.
  func forEachSortedSegment(_ visit: (TableID, [KeyOrder.Item]) throws -> Void) rethrows {
    guard index.count > 10_000 else {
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
