import Dispatch

extension MemTable {
  /// Whether writing the memtable takes long enough to repay another thread and nested transactions.
  var isLarge: Bool { rowCount > 10_000 }

  /// Visits each segment's changed rows in key order, a part at a time. The memtable must change no more.
  ///
  /// The segments of a large memtable are sorted on another core, while `visit` writes those before them.
  func forEachSortedPart(ofAtMost count: Int, _ visit: (TableID, Slice<KeyOrder.Items>) throws -> Void)
    rethrows
  {
    func visitParts(of sorted: KeyOrder.Items, in table: TableID) throws {
      for start in stride(from: 0, to: sorted.count, by: count) {
        try visit(table, sorted[start...].prefix(count))
      }
    }
    finishWrites()
    let sorter = isLarge ? BackgroundSorter(segments.filter { !$0.isClosed }) : nil
    defer { sorter?.finish() }
    var arena = Arena()
    for segment in segments where sorter == nil || segment.isClosed {
      try visitParts(of: segment.sorted(in: &arena), in: segment.table)
      arena.reset()
    }
    while let (table, sorted) = sorter?.next() { try visitParts(of: sorted, in: table) }
  }
}

/// Sorts segments on another thread, one after another.
///
/// The sorted rows lie in an arena, which gives its memory back to the system. From the heap, glibc would keep that
/// memory for each thread of the pool that has ever sorted.
///
/// Sendable because only `queue` uses the arena, and `ready` hands each result from that thread to the other.
private final class BackgroundSorter: @unchecked Sendable {
  private let queue = DispatchQueue(label: "tallybook.sort")
  private let ready = DispatchSemaphore(value: 0)
  private let segments: [ChangedRows]
  private let results: UnsafeMutablePointer<KeyOrder.Items>
  private var arena = Arena()
  private var taken = 0

  init(_ segments: [ChangedRows]) {
    self.segments = segments
    results = arena.allocate(KeyOrder.Items.self, count: segments.count)
    queue.async { [self] in
      for (index, segment) in self.segments.enumerated() {
        (results + index).initialize(to: segment.sorted(in: &arena))
        ready.signal()
      }
    }
  }

  /// Waits for the next segment. Its rows live as long as the sorter.
  func next() -> (table: TableID, sorted: KeyOrder.Items)? {
    guard taken < segments.count else { return nil }
    ready.wait()
    defer { taken += 1 }
    return (segments[taken].table, results[taken])
  }

  /// Waits for all sorts, none of which may outlive the rows.
  func finish() { queue.sync {} }
}
