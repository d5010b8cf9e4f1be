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

extension Store {
  /// Folds the log afresh, and compares the snapshots on the way and the live views at the end.
  ///
  /// - Returns: The first few differences of each table; none if all agree.
  package func auditReplay(progress: ProgressReport? = nil) throws -> [ViewDifference] {
    try log.checkPages()
    try linkedGeneration()?.environment.checkAllPages()
    try updateViews(progress: progress)
    let fresh = try scratchViews { try Generation.create(in: $0, storeID: log.storeID, catalog: catalog) }
    let replay = Replay(store: self, generation: fresh, progress: progress)
    let differences = try compareSnapshots(along: replay).flatMap(\.differences)
    // Reading the live views keeps their pages from being used again, so the bulk is folded first.
    try replay.fill(through: currentGeneration().read { try $0.mark })
    return try differences
      + currentGeneration().draft { live in
        try replay.fill(through: live.mark)
        return try fresh.draft { try compare(live, in: "the views", with: $0) }
      }
  }

  /// Runs a replay from position 1 past each sound snapshot, and gives those that differ from it.
  func compareSnapshots(along replay: Replay) throws -> [(snapshot: Snapshot, differences: [ViewDifference])]
  {
    try snapshots.reversed().compactMap { snapshot in
      guard let copy = try scratchViews({ try open(snapshot, in: $0) }) else { return nil }
      try replay.fill(through: snapshot.mark)
      let differences = try copy.draft { kept in
        try replay.generation.draft { try compare(kept, in: "snapshot \(snapshot.position)", with: $0) }
      }
      return differences.isEmpty ? nil : (snapshot, differences)
    }
  }

  /// Both are drafts at one position. The fresh one has blanks for whoever was erased later, so both lose those users.
  private func compare(_ kept: ViewState, in place: String, with fresh: ViewState) throws -> [ViewDifference]
  {
    let erasures = try keys.tombstones()
    try fresh.apply(erasures: erasures)
    do { try kept.apply(erasures: erasures) } catch let error where error is FoldFailure || error is Malformed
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
