import TallybookCoding

extension MemTable {
  /// A memtable as it stood at one sequence number. It never changes.
  package struct Layer: Sendable {
    package let table: MemTable
    let sequence: UInt32
    /// Whether LMDB has these changes, so that the layer is only a cache.
    var isStored = false

    /// The same rows, for a transaction that sees them in LMDB too.
    package var stored: Layer { Layer(table: table, sequence: sequence, isStored: true) }
  }
}

/// Looks rows up in a layer, which somebody else must keep alive.
///
/// It holds no reference, because the writer and every reader would contend for the memtable's reference count.
struct LayerLookup {
  private let index: RowIndex
  private let segments: SegmentIndex
  private let sequence: UInt32
  /// Nil if the layer has removed no range.
  private let removedRanges: Unmanaged<RangeTombstones>?

  init(_ layer: MemTable.Layer) {
    let table = layer.table
    (index, segments, sequence) = (table.index, table.segmentIndex, layer.sequence)
    removedRanges = table.removedRanges.isEmpty ? nil : .passUnretained(table.removedRanges)
  }

  /// Whether the memtable has changed the table, in this layer or since.
  @inline(__always)
  func mayHaveChanges(in table: TableID) -> Bool { segments[table] != nil }

  /// The layer's value for a row: `.some(nil)` if the row is absent, and nil if only the layers below can tell.
  @inline(__always)
  func value(at name: RowName) -> Bytes?? {
    let version = index.row(at: name)?.version(at: sequence)
    if version?.sequence ?? 0 == 0,
      removedRanges?.takeUnretainedValue().hide(name.key, in: name.table, at: sequence) == true
    {
      return .some(nil)
    }
    guard let version else { return nil }
    return .some(version.value)
  }
}
