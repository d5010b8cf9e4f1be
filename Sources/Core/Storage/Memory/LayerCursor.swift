import TallybookCoding

/// Walks the rows that one segment of a layer has changed in a range of a table.
struct LayerCursor {
  private let rows: ChangedRows
  private let sequence: UInt32
  private let descending: Bool
  private var items: ArraySlice<KeyOrder.Item> = []
  /// What lies beyond `items`.
  private var rest: KeyOrder.Bounds?
  private(set) var current: MemRow?

  /// Nil if there is no such row.
  fileprivate init?(_ rows: ChangedRows, at sequence: UInt32, _ bounds: KeyOrder.Bounds, descending: Bool) {
    (self.rows, self.sequence, self.descending, rest) = (rows, sequence, descending, bounds)
    advance()
    if current == nil { return nil }
  }

  /// Nil where the layer has removed the current row.
  var value: Bytes? { current?.version(at: sequence)?.value }

  mutating func advance() {
    repeat {
      while items.isEmpty, let bounds = rest {
        let stretch = rows.stretch(bounds, descending: descending)
        (items, rest) = (stretch.items, stretch.rest(of: bounds, descending))
      }
      current = (descending ? items.popLast() : items.popFirst())?.row
    } while current != nil && current?.version(at: sequence)?.sequence ?? 0 == 0
  }
}

extension [LayerCursor] {
  /// Adds a cursor for each of a layer's segments that has rows within the bounds.
  mutating func add(_ layer: MemTable.Layer, _ table: TableID, _ bounds: KeyOrder.Bounds, descending: Bool) {
    var next = layer.isStored ? nil : layer.table.segmentIndex[table]?.takeUnretainedValue()
    while let rows = next {
      if let cursor = LayerCursor(rows, at: layer.sequence, bounds, descending: descending) { append(cursor) }
      next = rows.earlier
    }
  }
}
