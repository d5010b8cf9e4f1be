import TallybookLog

/// A row that is not what a fresh fold of the log gives.
package struct ViewDifference: CustomStringConvertible {
  /// The live views, or a snapshot.
  package let place: String
  package let projection: String
  package let table: String
  package let key: String
  package let fault: String

  package var description: String {
    "In \(place), projection '\(projection)', table \(table), key \(key): \(fault)."
  }
}

extension Auditor {
  /// Folds the log afresh, and compares the snapshots on the way and the live views at the end.
  ///
  /// - Returns: The first few differences of each table; none if all agree.
  package func replay(progress: ProgressReport? = nil) throws -> [ViewDifference] {
    try log.checkPages()
    try views.directory.linked()?.environment.checkAllPages()
    let fresh = try ViewBuffer(
      scratch.views { try .create(in: $0, storeID: events.storeID, catalog: events.catalog) }, events: events)
    try views.catchUp(progress: progress)
    let differences = try compareSnapshots(along: fresh, progress: progress).flatMap(\.differences)
    // Reading the live views keeps their pages from being used again, so the bulk is folded first.
    try fresh.fold(through: events.head.mark, progress: progress)
    let (live, mark) = try views.draft(changing: MemTable())
    try fresh.fold(through: mark, progress: progress)
    return try differences + compare(live, in: "the views", with: fresh)
  }

  /// Folds fresh views from position 1 past each sound snapshot, and gives those that differ from them.
  func compareSnapshots(along fresh: ViewBuffer, progress: ProgressReport?) throws -> [(
    snapshot: Snapshot, differences: [ViewDifference]
  )] {
    try snapshots.all.reversed().compactMap { snapshot in
      guard let copy = try scratch.views({ try snapshots.open(snapshot, in: $0) }) else { return nil }
      try fresh.fold(through: snapshot.mark, progress: progress)
      let differences = try compare(
        copy.begin(changing: MemTable()), in: "snapshot \(snapshot.position)", with: fresh)
      return differences.isEmpty ? nil : (snapshot, differences)
    }
  }

  /// Both stand at one position. The fresh views have blanks for whoever was erased later, so both lose those users.
  private func compare(_ kept: ViewState, in place: String, with buffer: ViewBuffer) throws
    -> [ViewDifference]
  {
    let (erasures, position) = (try events.keys.tombstones(), buffer.mark.position)
    let catalog = events.catalog
    let fresh = try buffer.draft(changing: MemTable())
    kept.transaction.showDamagedRows()
    try fresh.apply(erasures: erasures, at: position)
    do { try kept.apply(erasures: erasures, at: position) } catch let error
      where error is FoldFailure || error is Malformed
    {
      // Only rows that are wrong can fail where the fresh ones did not, and the comparison names them.
    }
    return try catalog.projections.flatMap { projection in
      try projection.tables.flatMap { index in
        try kept.transaction.differences(
          in: kept.tables[index], from: fresh.tables[index], of: fresh.transaction, limit: 3
        )
        .map { key, fault in
          let name = try? key.withUnsafeBytes {
            String(describing: try catalog.tables[index].key.init(key: $0))
          }
          return ViewDifference(
            place: place, projection: projection.name, table: catalog.tables[index].name,
            key: name ?? String(hex: key), fault: fault.rawValue)
        }
      }
    }
  }
}
