import TallybookValues

/// Changes to an environment's tables, gathered in memory, and a cache of its rows.
///
/// A row that changes a thousand times reaches LMDB once, rows reach it in key order, and a command's
/// changes can be taken back without a nested transaction. While a `Parcel` of changes is being written, more
/// gather here; a row of the parcel that changes again is copied first.
///
/// Many tables are only written until a query needs them. Their changes are merely listed, and enter the index
/// when the table is first read.
package final class PendingRows {
  /// Whether rows that are only read are kept too, which pays where many commands read the same ones.
  let keepsReads: Bool
  @exclusivity(unchecked) private var index = RowIndex()
  @exclusivity(unchecked) private var arena = Arena()
  @exclusivity(unchecked) private var undo = UndoList()
  @exclusivity(unchecked) private var foresight = Foresight()

  /// The changes since the last parcel, by table, and how many they are.
  @exclusivity(unchecked) private var orders: [KeyOrder] = []
  @exclusivity(unchecked) private var listedCount = 0
  /// The number of the parcel that is being gathered. Each changed row has that of its own.
  @exclusivity(unchecked) private var parcelNumber: UInt16 = 1
  /// The parcel before, until it has landed, and the rows that gave it if those are not these.
  @exclusivity(unchecked) private var sent: Parcel?
  @exclusivity(unchecked) private var predecessor: PendingRows?
  private let tables = PerTable(TableState())

  private struct TableState {
    var hasChanged = false
    var isIndexed = false
    /// Whether it was empty in LMDB, and so has all its rows in the index.
    var isWhole = false
    /// Whether `sent` has rows of it.
    var isSent = false
  }

  package init(keepingReads: Bool = false) { keepsReads = keepingReads }

  /// An empty cache that takes the place of a full one, whose last changes have just left as a parcel.
  package init(after full: PendingRows) {
    keepsReads = true
    index = RowIndex(expecting: full.index.count)
    (sent, predecessor) = (full.sent, full)
    tables.updateAll { table, state in
      state = full.tables[table]
      state.isWhole = false
    }
  }

  /// Roughly the memory in use.
  package var size: Int { arena.size + index.size + listedCount * 48 }

  /// Whether it has run out of numbers for parcels, and must give way to another.
  package var isSpent: Bool { parcelNumber > .max - 8 }

  // MARK: - Reading and changing

  @inline(__always)
  func hasChanges(in table: TableID) -> Bool { tables[table].hasChanged }

  /// A row as it is with these changes.
  @inline(__always)
  func value(in table: TableID, at key: Bytes, over stored: RawTransaction) throws -> Bytes? {
    if !tables[table].isIndexed { try enterIndex(table, over: stored) }
    let name = index.name(table, key)
    if foresight.isWatching { foresight.note(name) }
    let row = index.row(at: name)
    if let row, row.knowledge != .none { return row.value }
    return tables[table].isWhole ? nil : try fetch(name, from: stored)
  }

  @inline(__always)
  func set(_ value: Bytes?, in table: TableID, at key: Bytes) {
    change(
      tables[table].isIndexed ? watchedRow(index.name(table, key)) : PendingRow(table, key, in: &arena),
      to: value, in: table)
  }

  /// Reads a row and changes it, with one lookup. What `edit` gives must not lie in the row.
  @inline(__always)
  func update(
    in table: TableID, at key: Bytes, over stored: RawTransaction, _ edit: (Bytes?) throws -> Bytes?
  ) throws {
    if !tables[table].isIndexed { try enterIndex(table, over: stored) }
    let name = index.name(table, key)
    let row = watchedRow(name)
    let old = row.knowledge != .none ? row.value : tables[table].isWhole ? nil : try fetch(name, from: stored)
    change(row, to: try edit(old), in: table)
  }

  @inline(__always)
  private func watchedRow(_ name: RowName) -> PendingRow {
    if foresight.isWatching { foresight.note(name) }
    return writableRow(name)
  }

  @inline(__always)
  private func change(_ row: PendingRow, to value: Bytes?, in table: TableID) {
    undo.note(row)
    row.become(.changed, value, in: &arena)
    if row.parcel != parcelNumber { list(row, in: table) }
  }

  /// Runs `body`, and takes its changes back if it throws.
  @inline(__always)
  func attempt<Result>(_ body: () throws -> Result) rethrows -> Result {
    let mark = undo.begin()
    defer { undo.end() }
    do {
      return try body()
    } catch {
      undo.takeBack(to: mark, in: &arena)
      throw error
    }
  }

  /// Some of the changed rows of a range, in key order, from its start or with `descending` from its end.
  /// Those of a parcel that has not landed are listed again, so that a scan has one list.
  func stretch(of table: TableID, _ bounds: KeyOrder.Bounds, _ descending: Bool, over stored: RawTransaction)
    throws -> KeyOrder.Stretch
  {
    if !tables[table].isIndexed { try enterIndex(table, over: stored) }
    var rest: KeyOrder.Bounds?
    if tables[table].isSent, let earlier = sent?.stretch(of: table, bounds, descending) {
      for item in earlier.items {
        let own = takeOver(item.row, in: table)
        if own.parcel != parcelNumber { list(own, in: table) }
      }
      rest = earlier.rest(of: bounds, descending)
    }
    guard table.handle < orders.count else { return KeyOrder.Stretch(items: [], isLast: true) }
    let own = orders[Int(table.handle)].stretch(
      rest.map { bounds.before($0, descending) } ?? bounds, descending)
    return KeyOrder.Stretch(items: own.items, isLast: own.isLast && rest == nil)
  }

  // MARK: - Parcels

  /// The changes since the last parcel, which must have landed.
  package func takeParcel() -> Parcel {
    noteLanding()
    let parcel = Parcel(orders)
    for table in parcel.tables { tables[table].isSent = true }
    (sent, orders, listedCount) = (parcel, [], 0)
    parcelNumber += 1
    return parcel
  }

  /// Says that LMDB shows the last parcel to every transaction that uses these rows from now on.
  package func noteLanding() {
    if let predecessor { arena.inherit(from: &predecessor.arena) }
    for table in sent?.tables ?? [] { tables[table].isSent = false }
    (sent, predecessor) = (nil, nil)
  }

  // MARK: - Looking ahead

  func begin(_ errand: Errand?, expecting later: Errand?) {
    guard index.isLarge else { return }
    foresight.begin(errand)
    foresight.expect(later, in: index)
  }

  func expect(_ table: TableID, at key: Bytes) {
    if index.isLarge { foresight.expect(index.name(table, key), in: index) }
  }

  // MARK: -

  private func fetch(_ name: RowName, from stored: RawTransaction) throws -> Bytes? {
    let earlier = predecessor?.index.row(at: name)
    let value =
      if let earlier, earlier.knowledge != .none { earlier.value } else {
        try stored.value(in: name.table, at: name.key)
      }
    if keepsReads { writableRow(name).become(.read, value, in: &arena) }
    return value
  }

  /// The row of an indexed table, which is made if there is none, and copied if it is on its way to LMDB.
  @inline(__always)
  private func writableRow(_ name: RowName) -> PendingRow {
    let row = index.row(at: name, makingIn: &arena)
    return tables[name.table].isSent && row.parcel == parcelNumber &- 1 && row.parcel != 0
      ? copy(row, name) : row
  }

  private func copy(_ row: PendingRow, _ name: RowName) -> PendingRow {
    let copy = PendingRow(name.table, name.key, in: &arena)
    copy.become(row.knowledge, row.value, in: &arena)
    index.replace(name, with: copy)
    return copy
  }

  /// The indexed row for one of the parcel that has not landed.
  private func takeOver(_ row: PendingRow, in table: TableID) -> PendingRow {
    let own = writableRow(index.name(table, row.key))
    if own.knowledge != .changed, row.knowledge == .changed { own.become(.changed, row.value, in: &arena) }
    return own
  }

  private func list(_ row: PendingRow, in table: TableID) {
    row.parcel = parcelNumber
    tables[table].hasChanged = true
    while orders.count <= table.handle { orders.append(KeyOrder()) }
    orders[Int(table.handle)].add(row)
    listedCount += 1
  }

  /// Indexes a table's listed changes. Where a key has several, the first row takes the later ones in.
  @inline(never)
  private func enterIndex(_ table: TableID, over stored: RawTransaction) throws {
    tables[table].isWhole = try stored.isEmpty(table)
    tables[table].isIndexed = true
    if let sent, tables[table].isSent {
      for item in sent.rows(in: table) { _ = takeOver(item.row, in: table) }
    }
    guard table.handle < orders.count, !orders[Int(table.handle)].isEmpty else { return }
    var noted = undo.places()
    for row in orders[Int(table.handle)].takeUnsorted() where row.knowledge == .changed {
      let name = index.name(table, row.key)
      let first = index.enter(row, as: name)
      if first == row || first.parcel != parcelNumber { list(first, in: table) }
      guard first != row else { continue }
      if let place = noted.removeValue(forKey: row.address) { undo.note(first, at: place) }
      first.become(.changed, row.value, in: &arena)
    }
  }
}
