import TallybookValues

/// One state of an environment's tables, with the changes made to it so far. Tables are its typed face.
@usableFromInline
package final class Transaction {
  // Neither is optional, since unwrapping one would count a reference, which costs as much as a lookup.
  private let raw: RawTransaction
  private let pending: PendingRows
  private let mayChange: Bool
  @usableFromInline @exclusivity(unchecked) var keyScratch = ByteWriter()
  @usableFromInline @exclusivity(unchecked) var valueScratch = ByteWriter()
  @usableFromInline @exclusivity(unchecked) var standingScratch = ByteWriter()

  /// Stands in for the rows of a transaction that only reads. Nothing ever changes it.
  nonisolated(unsafe) private static let noRows = PendingRows()

  init(_ raw: RawTransaction, pending: PendingRows?) {
    (self.raw, self.pending, mayChange) = (raw, pending ?? Self.noRows, pending != nil)
  }

  /// Stands in where tables are only being declared. Any use of it throws.
  package convenience init() { self.init(RawTransaction(), pending: nil) }

  /// Roughly the memory that the changes take.
  package var pendingSize: Int { pending.size }

  /// Runs `body`, and takes its changes back if it throws.
  package func attempt<Result>(_ body: () throws -> Result) rethrows -> Result {
    try mayChange ? pending.attempt(body) : body()
  }

  /// Says which errand begins, and which comes two after it, so that its rows are at hand by then.
  package func begin(_ errand: Errand?, expecting later: Errand?) { pending.begin(errand, expecting: later) }

  /// Says that the errand which was expected last will need this row too.
  @usableFromInline package func expect(_ table: TableID, at key: Bytes) { pending.expect(table, at: key) }

  @usableFromInline package func value(in table: TableID, at key: Bytes) throws -> Bytes? {
    guard key.count <= RawTransaction.keyLimit else { return nil }
    if !pending.hasChanges(in: table) {
      guard pending.keepsReads else { return try raw.value(in: table, at: key) }
      // So a feature that a book does not use costs it next to nothing.
      if try raw.isEmpty(table) { return nil }
    }
    return try pending.value(in: table, at: key, over: raw)
  }

  /// Puts a row, or with nil removes it.
  @usableFromInline package func set(_ value: Bytes?, in table: TableID, at key: Bytes) throws {
    try checkChange(at: key)
    pending.set(value, in: table, at: key)
  }

  /// Changes a row by what it holds. What `edit` gives must not lie in the row.
  @inline(__always)
  func update(in table: TableID, at key: Bytes, _ edit: (Bytes?) throws -> Bytes?) throws {
    try checkChange(at: key)
    try pending.update(in: table, at: key, over: raw, edit)
  }

  @inline(__always)
  private func checkChange(at key: Bytes) throws {
    guard mayChange, key.count > 0, key.count <= RawTransaction.keyLimit else {
      throw objection(toChangeAt: key)
    }
  }

  @inline(never)
  private func objection(toChangeAt key: Bytes) -> any Error {
    Malformed(
      mayChange
        ? "a key of \(key.count) bytes is outside the 1 to \(RawTransaction.keyLimit) that fit"
        : "a table was changed where it may only be read")
  }

  /// Visits the rows in a range until `visit` returns false. Changes that it makes may or may not be seen.
  @usableFromInline package func scan(
    _ table: TableID, in range: ByteRange, descending: Bool = false, _ visit: (Bytes, Bytes) throws -> Bool
  ) throws {
    try range.withBounds { lower, upper in
      let cursor = try raw.cursor(table)
      func inRange(_ row: RawCursor.Row?) -> RawCursor.Row? {
        guard let key = row?.key, compare(key, lower) >= 0 else { return nil }
        return upper.map { compare(key, $0) < 0 } == false ? nil : row
      }
      var stored = inRange(try descending ? cursor.last(before: upper) : cursor.first(from: lower))

      var rest = pending.hasChanges(in: table) ? KeyOrder.Bounds(lower: lower, upper: upper) : nil
      while let bounds = rest {
        let stretch = try pending.stretch(of: table, bounds, descending, over: raw)
        rest = stretch.rest(of: bounds, descending)
        var changed = stretch.items
        while let entry = (descending ? changed.popLast() : changed.popFirst())?.row {
          guard entry.knowledge == .changed else { continue }
          while let row = stored {
            let order = compare(row.key, entry.key) * (descending ? -1 : 1)
            if order > 0 { break }
            if order < 0, try !visit(row.key, row.value) { return }
            stored = inRange(try cursor.step(descending: descending))
          }
          if let value = entry.value, try !visit(entry.key, value) { return }
        }
      }
      while let row = stored, try visit(row.key, row.value) {
        stored = inRange(try cursor.step(descending: descending))
      }
    }
  }

  /// Hands the changes so far to LMDB, which shows them to nobody before the commit.
  package func applyChanges() throws {
    try apply(pending.takeParcel())
    pending.noteLanding()
  }

  /// Hands LMDB changes that were made to a draft of the same state.
  package func apply(_ parcel: Parcel) throws {
    for table in parcel.tables { try raw.apply(parcel.rows(in: table)[...], to: table) }
  }
}
