import TallybookCoding

/// Changes to an environment's tables that are held in memory, and a cache of the rows that their writer has read.
///
/// A row that changes a thousand times reaches LMDB once, and rows reach it in key order. Each change is a version
/// with a sequence number, so other threads read a `Layer` at an earlier number while the writer goes on.
///
/// Sendable because one thread at a time changes it, and hands everything to readers through atomics.
package final class MemTable: @unchecked Sendable {
  /// The size of the arena's first block, which holds both indexes, the queue and a few rows.
  private static let initialSize = 12 << 10

  let index: RowIndex
  let segmentIndex: SegmentIndex
  let removedRanges = RangeTombstones()
  @exclusivity(unchecked) private var arena: Arena
  @exclusivity(unchecked) private var sequence: UInt32 = 1
  @exclusivity(unchecked) private(set) var segments: [ChangedRows] = []
  private let spill: Spill?
  /// The size at which the segments are closed, so that no sort needs more memory than that of one full memtable.
  @exclusivity(unchecked) private var segmentsEnd: Int
  @exclusivity(unchecked) private var undo: UndoLog
  @exclusivity(unchecked) private var savepoints = 0
  @exclusivity(unchecked) private var queue: WriteQueue
  /// The hash of the row that was looked up last, and so is in the processor's cache.
  @exclusivity(unchecked) private var lastHash: UInt = 0

  /// - Parameters:
  ///   - predecessor: The memtable whose place it takes, and whose size it is likely to reach.
  ///   - spill: Where it keeps what outgrows memory; nil if it stays small.
  package init(after predecessor: MemTable? = nil, spill: Spill? = nil) {
    var arena = Arena(size: Self.initialSize, spill: spill)
    (self.spill, segmentsEnd) = (spill, spill?.threshold ?? .max)
    let isAlike = predecessor?.size ?? 0 < segmentsEnd
    index = RowIndex(expecting: isAlike ? predecessor?.rowCount ?? 0 : 0, in: &arena)
    segmentIndex = SegmentIndex(in: &arena)
    queue = WriteQueue(in: &arena)
    undo = UndoLog(spill: spill?.divided(by: 8))
    self.arena = arena
  }

  /// How many rows it has changed or cached.
  package var rowCount: Int { index.count }

  /// Roughly the bytes in use, with those that have spilled.
  package var size: Int { arena.size }

  /// The changes so far, for readers. Later ones get a new sequence number.
  package func seal() -> Layer {
    finishWrites()
    defer { sequence += 1 }
    return Layer(table: self, sequence: sequence)
  }

  /// Runs `body`, and takes its changes back if it throws.
  @inline(__always)
  func savepoint<Result>(_ body: () throws -> Result) rethrows -> Result {
    finishWrites()
    let start = undo.end
    savepoints += 1
    defer {
      savepoints -= 1
      if savepoints == 0 { undo.removeAll() }
    }
    do {
      return try body()
    } catch {
      rollBack(to: start)
      throw error
    }
  }

  /// The row of this name, which has no version if it is new.
  @inline(__always)
  func row(_ name: RowName) -> MemRow {
    finishWrites(to: name.table)
    lastHash = name.hash
    return index.row(at: name, makingIn: &arena)
  }

  /// Puts or removes a row, now or through the queue. The next read of its table sees it either way.
  @inline(__always)
  func write(_ write: WriteQueue.Write) {
    if write.name.hash == lastHash, !queue.mayHoldWrite(to: write.name.table) { return apply(write) }
    if queue.append(write) { return index.prefetchSlot(for: write.name.hash) }
    finishWrites()
    apply(write)
  }

  /// Applies the queued writes, if any of them may be to this table.
  @inline(__always)
  private func finishWrites(to table: TableID) { if queue.mayHoldWrite(to: table) { finishWrites() } }

  func finishWrites() {
    guard !queue.isEmpty else { return }
    let writes = queue.removeAll()
    for write in writes { index.likelyRow(for: write.name.hash)?.prefetch() }
    for write in writes { apply(write) }
  }

  private func apply(_ write: WriteQueue.Write) {
    let row = index.row(at: write.name, makingIn: &arena)
    // A row hidden by a removed range still exists below, and reappears if the removal is rolled back.
    if write.isInsert, row.newest == nil, removedRanges.isEmpty { row.noteAbsentBelow() }
    change(row, of: write.name.table, to: write.value)
  }

  /// Keeps what the layers below hold for a row that has no version.
  @inline(__always)
  func cache(_ value: Bytes?, in row: MemRow) { row.push(value, at: 0, in: &arena) }

  @inline(__always)
  func change(_ row: MemRow, of table: TableID, to value: Bytes?) {
    if !row.isListed { list(row, in: table) }
    guard let version = row.newest, version.sequence == sequence, version.hasRoom(for: value) else {
      if savepoints > 0 { undo.push(.added(row, link: row.link)) }
      return row.push(value, at: sequence, in: &arena)
    }
    if savepoints > 0 { undo.pushValue(of: version) }
    version.overwrite(with: value)
  }

  /// Removes a range without a version for each row that lies below.
  func remove(_ range: ByteRange, of table: TableID) {
    range.withBounds { lower, upper in
      var cursors: [LayerCursor] = []
      cursors.add(layer(forReading: table), table, .init(lower: lower, upper: upper), descending: false)
      for var cursor in cursors {
        while let row = cursor.current {
          change(row, of: table, to: nil)
          cursor.advance()
        }
      }
    }
    removedRanges.append(.init(table: table, range: range, sequence: sequence))
    if savepoints > 0 { undo.push(.removedRange) }
  }

  /// The value that the memtable's writer sees. The row must have a version.
  @inline(__always)
  func value(of row: MemRow, in table: TableID) -> Bytes? {
    guard let version = row.newest else { return nil }
    return version.sequence == 0 && removedRanges.hide(row.key, in: table, at: .max) ? nil : version.value
  }

  @inline(__always)
  func hasChanges(in table: TableID) -> Bool {
    finishWrites(to: table)
    return segmentIndex[table] != nil
  }

  /// A table as the memtable's writer sees it. Unlike a sealed layer, it may show later changes too.
  func layer(forReading table: TableID) -> Layer {
    finishWrites(to: table)
    return Layer(table: self, sequence: .max)
  }

  private func rollBack(to mark: UndoLog.Mark) {
    // A savepoint begins with an empty queue.
    queue.removeAll()
    while let change = undo.pop(after: mark) {
      switch change {
      case .added(let row, let link): row.restore(link)
      case .removedRange: removedRanges.removeLast()
      case .overwrote(let version, let value): version.overwrite(with: value)
      }
    }
  }

  private func list(_ row: MemRow, in table: TableID) {
    if arena.size > segmentsEnd { closeSegments() }
    // Readers retain the segment too, so retaining it here would contend with them.
    if segmentIndex[table]?._withUnsafeGuaranteedRef({ $0.append(row, in: &arena) }) != true {
      beginSegment(of: table, with: row)
    }
  }

  @inline(never)
  private func beginSegment(of table: TableID, with row: MemRow) {
    let earlier = segmentIndex[table]?.takeUnretainedValue()
    let segment = ChangedRows(of: table, after: earlier, first: row, in: &arena)
    segments.append(segment)
    segmentIndex.add(segment)
  }

  @inline(never)
  private func closeSegments() {
    for segment in segments where !segment.isClosed { segment.close(in: &arena) }
    segmentsEnd = arena.size + (spill?.threshold ?? 0)
  }
}
