import TallybookCoding

/// One state of an environment's tables: LMDB's rows, the layers of changes above them, and its own changes on top.
/// Tables are its typed face. One thread at a time may use it.
@usableFromInline
package final class Transaction {
  // `raw` and `own` are not optional, since unwrapping would add a retain, which costs as much as a lookup.
  let raw: RawTransaction
  private let own: MemTable
  private let mayChange: Bool
  private let seed = RowName.randomSeed
  /// Changes that LMDB may lack, the newest first.
  @exclusivity(unchecked) package var layers: [MemTable.Layer] = [] {
    didSet {
      lookups.removeAll(keepingCapacity: true)
      for layer in layers { lookups.append(LayerLookup(layer)) }
    }
  }
  @exclusivity(unchecked) private var lookups: [LayerLookup] = []
  @exclusivity(unchecked) package var meter = WorkMeter.unlimited
  @exclusivity(unchecked) private var prefetcher: Prefetcher?
  @usableFromInline @exclusivity(unchecked) var keyScratch = ByteWriter()
  @usableFromInline @exclusivity(unchecked) var valueScratch = ByteWriter()
  @usableFromInline @exclusivity(unchecked) var standingScratch = ByteWriter()

  /// Stands in for the changes of a transaction that only reads. Nothing ever changes it.
  private static let noChanges = MemTable()

  init(_ raw: RawTransaction, changing changes: MemTable?) {
    (self.raw, own, mayChange) = (raw, changes ?? Self.noChanges, changes != nil)
  }

  /// Stands in where tables are only being declared. Any use of it throws.
  package convenience init(failingWith error: any Error) {
    self.init(RawTransaction(failingWith: error), changing: nil)
  }

  /// The number of the LMDB commit that it reads, or that it will become.
  package var commit: Int { raw.id }

  /// The damage that it has met, even if the error was caught since.
  package var damage: StoreError? { raw.damage }

  /// Lets go of LMDB's pages. Any later use throws.
  package func end() { raw.abort() }

  /// Runs `body`, and takes its changes back if it throws.
  package func savepoint<Result>(_ body: () throws -> Result) rethrows -> Result {
    try mayChange ? own.savepoint(body) : body()
  }

  // MARK: - Reading

  /// Announces work for a user, whose rows are then likely to be those that the last work of this kind has read.
  package func prefetchRows(of user: String, for kind: ObjectIdentifier) {
    if prefetcher == nil { prefetcher = Prefetcher() }
    prefetcher?.begin(kind, for: user, in: own.index, seed: seed)
  }

  /// A row's value, which lives until the row changes or the transaction ends.
  @usableFromInline package func value(in table: TableID, at key: Bytes) throws -> Bytes? {
    guard key.fitsKey else { return nil }
    // Skipping empty tables makes a feature that the book does not use nearly free.
    guard mayChange else {
      return try isEmptyBelow(table) ? nil : valueBelow(RowName(table, key, seed: seed))
    }
    let isEmpty = try !own.hasChanges(in: table) && isEmptyBelow(table)
    let value = isEmpty ? nil : own.value(of: try cachedRow(in: table, at: key), in: table)
    try meter.count(bytes: value?.count ?? 0)
    return value
  }

  /// A row's value without keeping it in the memtable, for work that reads each row of a table once.
  /// It lives until the next lookup.
  func uncachedValue(in table: TableID, at key: Bytes) throws -> Bytes? {
    guard key.fitsKey else { return nil }
    let name = RowName(table, key, seed: seed)
    return try LayerLookup(own.layer(forReading: table)).value(at: name) ?? valueBelow(name)
  }

  /// Visits the rows in a range until `visit` returns false. A key lives only while it is visited.
  /// Changes that `visit` makes may or may not be seen.
  @usableFromInline package func scan(
    _ table: TableID, in range: ByteRange, descending: Bool = false, _ visit: (Bytes, Bytes) throws -> Bool
  ) throws {
    let mayHide =
      !own.removedRanges.isEmpty || layers.contains { !$0.isStored && !$0.table.removedRanges.isEmpty }
    func counted(_ key: Bytes, _ value: Bytes) throws -> Bool {
      if mayHide, isHidden(key, in: table) { return true }
      try meter.count(bytes: value.count)
      return try visit(key, value)
    }
    try meter.count()
    try range.withBounds { lower, upper in
      let bounds = KeyOrder.Bounds(lower: lower, upper: upper)
      var stored = RangeCursor(try raw.cursor(table), bounds, descending: descending)
      try stored.start()
      var changed: [LayerCursor] = []
      for layer in layers.reversed() { changed.add(layer, table, bounds, descending: descending) }
      changed.add(own.layer(forReading: table), table, bounds, descending: descending)
      while !changed.isEmpty {
        // Of rows with one key, the newest layer's counts.
        var (key, value) = (stored.current?.key, stored.current?.value)
        for index in changed.indices {
          guard let row = changed[index].current else { continue }
          if let key, compare(row.key, key) * (descending ? -1 : 1) > 0 { continue }
          (key, value) = (row.key, changed[index].value)
        }
        guard let key, try value.map({ try counted(key, $0) }) != false else { return }
        for index in changed.indices.reversed() {
          if let row = changed[index].current, compare(row.key, key) == 0 { changed[index].advance() }
          if changed[index].current == nil { changed.remove(at: index) }
        }
        if let row = stored.current, compare(row.key, key) == 0 { try stored.advance() }
      }
      while let row = stored.current, try counted(row.key, row.value) { try stored.advance() }
    }
  }

  /// Whether a row that a scan has met lies in a removed range, and has not been put again since.
  private func isHidden(_ key: Bytes, in table: TableID) -> Bool {
    let name = RowName(table, key, seed: seed)
    for layer in [LayerLookup(own.layer(forReading: table))] + lookups {
      if let value = layer.value(at: name) { return value == nil }
    }
    return false
  }

  /// The row of its own memtable, with at least one version.
  @inline(__always)
  private func cachedRow(in table: TableID, at key: Bytes) throws -> MemRow {
    let name = RowName(table, key, seed: seed)
    prefetcher?.note(name)
    let row = own.row(name)
    if row.newest == nil { own.cache(try valueBelow(name), in: row) }
    return row
  }

  private func valueBelow(_ name: RowName) throws -> Bytes? {
    for index in lookups.indices { if let value = lookups[index].value(at: name) { return value } }
    return try raw.value(in: name.table, at: name.key)
  }

  private func isEmptyBelow(_ table: TableID) throws -> Bool {
    try raw.isEmpty(table) && !lookups.indices.contains { lookups[$0].mayHaveChanges(in: table) }
  }

  // MARK: - Changing

  /// Puts a row, or with nil removes it.
  @usableFromInline package func set(_ value: Bytes?, in table: TableID, at key: Bytes) throws {
    try checkChange(at: key)
    try meter.count(bytes: value?.count ?? 0)
    own.write(.init(name: RowName(table, key, seed: seed), value: value, isInsert: false))
  }

  /// Inserts a row that is known not to exist. If it is removed before the next flush, it never reaches LMDB.
  func insert(_ value: Bytes, in table: TableID, at key: Bytes) throws {
    try checkChange(at: key)
    try meter.count(bytes: value.count)
    own.write(.init(name: RowName(table, key, seed: seed), value: value, isInsert: true))
  }

  /// Replaces a row with the result of `edit`, which must not point into the row's own bytes.
  @inline(__always)
  func update(in table: TableID, at key: Bytes, _ edit: (Bytes?) throws -> Bytes?) throws {
    try checkChange(at: key)
    try meter.count()
    let row = try cachedRow(in: table, at: key)
    own.change(row, of: table, to: try edit(own.value(of: row, in: table)))
  }

  /// Removes the rows of a range: up to `limit` individually, and any more with a range tombstone.
  @usableFromInline package func removeAll(in table: TableID, _ range: ByteRange, singly limit: Int = 1024)
    throws
  {
    var count = 0
    try scan(table, in: range) { key, _ in
      try set(nil, in: table, at: key)
      count += 1
      return count < limit
    }
    if count == limit { own.remove(range, of: table) }
  }

  /// In a write transaction, appends a row straight to LMDB. Its key must sort last, and no savepoint undoes this.
  @usableFromInline package func append(_ value: Bytes, to table: TableID, at key: Bytes) throws {
    try raw.append(value, to: table, at: key)
  }

  /// In a write transaction, writes a frozen memtable's changes to LMDB.
  package func apply(_ changes: MemTable) throws {
    for removed in changes.removedRanges.all { try raw.remove(removed.range, from: removed.table) }
    try changes.forEachSortedPart(ofAtMost: 2048) { table, rows in
      guard changes.isLarge else { return try raw.apply(rows, to: table) }
      try raw.writePart { try $0.apply(rows, to: table) }
    }
  }

  @inline(__always)
  private func checkChange(at key: Bytes) throws {
    guard mayChange, key.fitsKey else { throw objection(toChangeAt: key) }
  }

  @inline(never)
  private func objection(toChangeAt key: Bytes) -> any Error {
    Malformed(
      mayChange
        ? "a key of \(key.count) bytes is outside the 1 to \(RawTransaction.keyLimit) that fit"
        : "a table was changed where it may only be read")
  }
}

extension Bytes {
  fileprivate var fitsKey: Bool { count > 0 && count <= RawTransaction.keyLimit }
}
