import TallybookLog

/// Building new views beside the live ones, and switching to them.
extension Store {
  /// Folds the named projections, or all, again from position 1. Others go on reading and writing.
  package func rebuild(_ names: [String] = [], progress: ProgressReport? = nil) throws {
    let known = catalog.projectionNames
    let chosen = try names.map { name in
      guard let index = known.firstIndex(of: name) else {
        throw Refusal.invalid(
          "unknown_projection", "There is no projection \(name.quoted).\(name.suggestion(among: known))")
      }
      return index
    }
    try log.verifyReceipts(of: log.read { try $0.head })
    try maintaining {
      let notice = try RebuildNotice(of: names.isEmpty ? known : names, in: locksFolder)
      defer { notice.withdraw() }
      let progress = notice.relaying(to: progress)
      let live = try linkedGeneration()
      try checkCanWrite(live)
      // Views that are ahead of the log are the only sign that it has lost something.
      if let mark = try? live?.read({ try $0.mark }) { try checkLogHolds(mark, of: viewsFolder.path) }
      try replaceViews(progress: progress) { folder in
        // The other projections are copied only from sound pages.
        if let live, !names.isEmpty, (try? live.environment.checkAllPages()) != nil {
          return try build(in: folder, from: live, refolding: Set(chosen), progress: progress)
        }
        let generation = try Generation.create(in: folder, storeID: log.storeID, catalog: catalog)
        for (snapshot, _) in try compareSnapshots(
          along: Replay(store: self, generation: generation, progress: progress))
        {
          warn("Snapshot \(snapshot.folder.path) differs from the log, and is removed.")
          try drop(snapshot.folder)
        }
        return generation
      }
      // A snapshot may share the fault that a projection was rebuilt for, and only a full fold can tell.
      if !names.isEmpty, try dropSnapshots(except: []) > 0 { try takeSnapshot() }
    }
  }

  /// Replaces views that are missing, untrustworthy or outdated, unless somebody else has meanwhile.
  func recover(progress: ProgressReport?) throws {
    try maintaining {
      let live = try linkedGeneration()
      guard live?.stale.isEmpty != true else { return }
      try checkCanWrite(live)
      if live == nil { try log.verifyReceipts(of: log.read { try $0.head }) }
      if live == nil, viewsFolder.link(Self.currentLink) != nil {
        warn(
          "The views are damaged, or were not flushed before the machine restarted. They are folded again.")
      }
      try replaceViews(progress: progress) {
        try build(in: $0, from: live, refolding: [], progress: progress)
      }
    }
  }

  func maintenanceLock() throws -> File { try File(locksFolder.path(of: "maintenance"), .create) }

  /// Runs `body` as the only one, in any process, who makes or removes generations or snapshots.
  func maintaining<Result>(_ body: () throws -> Result) throws -> Result {
    try maintenanceLock().holding(body)
  }

  /// New views as far as `source` stands: its tables are copied, but for the stale and the `refolding` ones.
  /// Without a source, they come from the newest sound snapshot.
  func build(in folder: Folder, from source: Generation?, refolding: Set<Int>, progress: ProgressReport?)
    throws -> Generation
  {
    guard let source else { return try startingPoint(in: folder) }
    let generation = try Generation.create(in: folder, storeID: log.storeID, catalog: catalog)
    let refolded = refolding.union(source.stale)
    let kept = catalog.allProjections.subtracting(refolded).flatMap { catalog.projections[$0].tables }
    let mark = try source.read { views in
      for table in kept {
        try generation.environment.copy(
          source.tables[table], of: views.transaction, to: generation.tables[table])
      }
      return try views.mark
    }
    if refolded.isEmpty {
      try generation.write { try $0.setMark(mark) }
    } else {
      try Replay(store: self, generation: generation, projections: refolded, progress: progress).fill(
        through: mark)
    }
    return generation
  }

  /// Catches up the views that `make` gives, and makes them the current ones. The caller is `maintaining`.
  func replaceViews(progress: ProgressReport?, make: (Folder) throws -> Generation) throws {
    try viewsFolder.create()
    try removeOtherGenerations()
    defer { try? removeOtherGenerations() }
    let name = String(hex: Sodium.randomBytes(8))
    try notingFoldFailure {
      let generation = try make(viewsFolder[name])
      let replay = Replay(store: self, generation: generation, progress: progress)
      // Writers wait only for the last stretch. If they outrun the fold, waiting is what ends the race.
      for _ in 0..<16 {
        let head = try log.read { try $0.head }
        if try head.position - generation.read({ try $0.mark.position }) < 2000 { break }
        try replay.fill(through: head.mark)
      }
      try lock.holding {
        try replay.fill(through: log.read { try $0.head.mark })
        try viewsFolder.setLink(Self.currentLink, to: name)
        lock.setViewsLag(false)
      }
    }
    hasWritten.store(true, ordering: .relaxed)
    _ = try linkedGeneration()
  }

  /// Throws unless the log holds the history that what lies at `path` was folded from.
  func checkLogHolds(_ mark: LogMark, of path: String) throws {
    try log.read { log in
      let head = try log.head
      guard mark.position <= head.position, mark.receipts <= head.mark.receipts,
        try log.root(at: mark.position) == mark.root
      else { throw divergence(of: path, at: mark.position, logAt: head.position) }
    }
  }

  /// A process that still has one of them open keeps its files until it notices the switch.
  func removeOtherGenerations() throws { for folder in otherGenerations { try folder.remove() } }

  var otherGenerations: [Folder] {
    // A copy that followed links has a folder in the link's place.
    let kept = [Self.failureNote] + (viewsFolder.link(Self.currentLink).map { [Self.currentLink, $0] } ?? [])
    return viewsFolder.entries.filter { !kept.contains($0) }.map { viewsFolder[$0] }
  }
}
