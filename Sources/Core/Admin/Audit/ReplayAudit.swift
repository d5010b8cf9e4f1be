import TallybookLog

/// A row that differs from the result of a fresh fold of the log.
public struct ViewDifference: CustomStringConvertible, Sendable {
  /// The live views, or a snapshot.
  public let place: String
  /// The projection to rebuild.
  public let projection: String
  /// The row's table.
  public let table: String
  /// The row's key, which may be personal.
  public let key: String
  /// What is wrong with the row.
  public let fault: String

  /// The whole difference as a sentence.
  public var description: String {
    "In \(place), projection '\(projection)', table \(table), key \(key): \(fault)."
  }
}

extension Auditor {
  /// Folds the log from the start, compares each snapshot on the way, and compares the live views at the end.
  ///
  /// - Parameters:
  ///   - progress: Called as the work advances.
  ///   - rest: Called repeatedly, at points where a pause delays nobody else.
  /// - Returns: The first few differences of each table; none if all agree.
  /// - Throws: A `StoreError`, or what `progress` throws.
  package func replay(progress: ProgressReport? = nil, rest: @escaping () -> Void = {}) throws
    -> [ViewDifference]
  {
    try log.checkPages()
    try views.directory.linked()?.environment.checkAllPages()
    // The audit holds the live views' changes too, so its own memtables are smaller than those of a rebuild.
    let fresh = try ViewBuffer(
      scratch.views { try .create(in: $0, storeID: events.storeID, catalog: events.catalog) }, events: events,
      capacity: 3 * ViewBuffer.sizeLimit / 4)
    try views.catchUp(progress: progress)
    let pausing: ProgressReport = { done, total in
      rest()
      try progress?(done, total)
    }
    let differences = try compareSnapshots(along: fresh, progress: pausing).flatMap(\.differences)
    // A read of the live views keeps LMDB from reusing their pages, so most of the log is folded before that read
    // begins.
    var lastGap = Int.max
    while case let head = try events.head.mark, case let gap = head.position - fresh.mark.position,
      gap > 2000,
      gap < exchange(&lastGap, with: gap)
    {
      try fresh.fold(through: head, progress: pausing)
    }
    let (live, mark) = try views.draft(changing: MemTable())
    try fresh.fold(through: mark, progress: progress)
    return try differences + compare(live, in: "the views", with: fresh, progress: progress)
  }

  /// Folds fresh views from position 1 past each valid snapshot, and returns the snapshots that differ from
  /// those views.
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

  /// Both views are at the same position. The fresh views lack the data of users who were erased later, so those users
  /// are removed from both.
  private func compare(
    _ kept: ViewState, in place: String, with buffer: ViewBuffer, progress: ProgressReport? = nil
  ) throws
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
      // Only wrong rows can make the erasure fail here after it worked on the fresh views. The comparison
      // reports those rows.
    }
    return try catalog.projections.flatMap { projection in
      try projection.tables.flatMap { index in
        try progress?(0, 0)
        return try kept.transaction.differences(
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
