import Dispatch
import Synchronization
import TallybookLog

/// The store's `views` folder: finds the current generation, and builds a new generation to replace it.
///
/// Replacing a generation blocks nobody. Each process uses the old generation until it notices the switch,
/// and then folds the events that the new generation lacks.
package final class ViewDirectory: Sendable {
  /// The symbolic link that names the current generation.
  private static let currentLink = "current"
  private static let failureNote = "failure"

  package let folder: Folder
  private let events: EventLog
  private let snapshots: SnapshotDirectory
  private let locks: Locks
  /// Set for a backup, whose views are kept in scratch space and last only as long as the process.
  private let scratch: ScratchDirectory?
  private let warn: Store.Warning
  private let opened = Mutex<Generation?>(nil)
  private let hasBuilt = Atomic(false)
  /// Whether this process has ever opened views that match its catalog.
  private let hasServed = Atomic(false)
  /// The recovery that runs on another thread, and the error of the last failed recovery.
  private let recovery = DispatchGroup()
  private let recoveryState = Mutex<(isRunning: Bool, failure: (any Error)?)>((false, nil))

  init(
    in folder: Folder, events: EventLog, snapshots: SnapshotDirectory, locks: Locks,
    scratch: ScratchDirectory?, warn: @escaping Store.Warning
  ) {
    self.folder = folder
    self.events = events
    self.snapshots = snapshots
    self.locks = locks
    self.scratch = scratch
    self.warn = warn
  }

  /// The generation that the link names, if it can be trusted. It may have stale projections.
  package func linked() throws -> Generation? {
    guard scratch == nil else { return opened.withLock { $0?.isSound == true ? $0 : nil } }
    guard let name = folder.link(Self.currentLink) else { return nil }
    return try opened.withLock { opened in
      if opened?.folder.name == name, opened?.environment.hasFailed == false {
        return opened?.environment.isDamaged == false ? opened : nil
      }
      opened = nil
      do {
        opened = try Generation(in: folder[name], storeID: events.storeID, catalog: events.catalog)
      } catch let error as StoreError where error.kind == .damaged || folder.link(Self.currentLink) != name {
        return nil
      }
      return opened
    }
  }

  /// Returns usable views. They are rebuilt first if they are missing, outdated, damaged or from another
  /// boot. With a `timeout`, the rebuild runs on another thread, and continues after the timeout.
  func current(timeout: Duration?, progress: ProgressReport?) throws -> Generation {
    while true {
      if let generation = try linked(), generation.stale.isEmpty {
        if events.catalog.isSelection, generation.foreignProjection != nil {
          try generation.checkCanWrite(events)
        }
        hasServed.store(true, ordering: .relaxed)
        return generation
      }
      if let timeout { try recover(timeout: timeout) } else { try recover(progress: progress) }
    }
  }

  /// Removes the link to damaged views, so that the next process to need them rebuilds them.
  func discard(_ generation: Generation) {
    guard folder.link(Self.currentLink) == generation.folder.name,
      (try? folder[Self.currentLink].remove()) != nil
    else { return }
    warn("The views in \(generation.folder.path) are damaged. They are folded again.")
  }

  /// Flushes the current views to the disk, so that they survive a reboot.
  func makeDurable() {
    guard let generation = try? linked(), !generation.isFlushed, let lock = try? locks.views() else { return }
    // Most pages are flushed before the lock is taken, so that other processes can keep writing.
    var isSound = (try? generation.environment.flush()) != nil
    if isSound, lock.lock(until: .now + .milliseconds(500)) {
      isSound = (try? generation.environment.flush()) != nil
      if isSound { try? generation.markFlushed() }
      lock.unlock()
    }
    // The kernel forgets the pages that it failed to write, so the next flush would succeed without them.
    if !isSound { discard(generation) }
  }

  /// Whether this process has built new views since the last call.
  func takeHasBuilt() -> Bool { hasBuilt.exchange(false, ordering: .relaxed) }

  // MARK: - Replacing

  /// Catches up the views that `make` returns, and makes them current. The caller holds the maintenance lock.
  func replace(progress: ProgressReport?, make: (Folder) throws -> Generation) throws {
    try folder.parent.checkIsNoBackup()
    try folder.create()
    try removeOtherGenerations()
    defer { try? removeOtherGenerations() }
    let name = String(hex: Sodium.randomBytes(8))
    try notingFoldFailure {
      let buffer = try ViewBuffer(make(folder[name]), events: events)
      // Writers may outrun the fold, and then have to fold the rest themselves.
      for round in 0..<16 {
        let head = try events.head
        if round > 0, head.position - buffer.mark.position < 2000 { break }
        try buffer.fold(through: head.mark, progress: progress)
      }
      try buffer.flushAll()
      try folder.setLink(Self.currentLink, to: name)
    }
    hasBuilt.store(true, ordering: .relaxed)
    _ = try linked()
  }

  /// Builds views at the mark of `source`, copying its tables and refolding the stale and `refolding` projections. If
  /// `source` is nil or damaged, they start from the newest sound snapshot, or empty.
  package func build(
    in folder: Folder, from source: Generation?, refolding: Set<Int> = [], progress: ProgressReport?
  )
    throws -> Generation
  {
    guard let source else { return try snapshots.startingPoint(in: folder) }
    do {
      return try source.copy(to: folder, refolding: refolding, events: events, progress: progress)
    } catch  where source.environment.isDamaged {
      try folder.remove()
      return try refolding.isEmpty
        ? snapshots.startingPoint(in: folder)
        : .create(in: folder, storeID: events.storeID, catalog: events.catalog)
    }
  }

  /// Removes the files that a rebuild left behind when its process died. Files in use are kept.
  func removeLeftovers() {
    if !otherGenerations.isEmpty { try? locks.maintenance().ifFree(removeOtherGenerations) }
  }

  /// A process that still has an old generation open keeps its files until it notices the switch.
  package func removeOtherGenerations() throws { for folder in otherGenerations { try folder.remove() } }

  private var otherGenerations: [Folder] {
    // If the store was copied by a tool that follows links, the link has become a folder.
    let kept = [Self.failureNote] + (folder.link(Self.currentLink).map { [Self.currentLink, $0] } ?? [])
    return folder.entries.filter { !kept.contains($0) }.map { folder[$0] }
  }

  /// Replaces views that are missing, untrustworthy or outdated, unless another process has just replaced
  /// them.
  private func recover(progress: ProgressReport?) throws {
    try locks.maintenance().holding {
      let live = try linked()
      guard live?.stale.isEmpty != true else { return }
      if let scratch { return try foldBackup(in: scratch, progress: progress) }
      try live?.checkCanWrite(events) ?? events.checkKnowsEveryEvent()
      if let live, hasServed.load(ordering: .relaxed) { try live.checkKeepsLayouts(of: events.catalog) }
      if live == nil { try events.log.verifyReceipts(of: events.head) }
      if live == nil, folder.link(Self.currentLink) != nil {
        warn(
          "The views are damaged, or were not flushed before a restart, a new mount or a copy. They are folded again."
        )
      }
      try replace(progress: progress) { try build(in: $0, from: live, progress: progress) }
    }
  }

  /// Folds a backup's whole log, without the users whose erasures were applied to the backup later.
  private func foldBackup(in scratch: ScratchDirectory, progress: ProgressReport?) throws {
    try events.checkKnowsEveryEvent()
    let generation = try scratch.views {
      try Generation.create(in: $0, storeID: events.storeID, catalog: events.catalog)
    }
    let buffer = try ViewBuffer(generation, events: events)
    try buffer.fold(through: events.head.mark, progress: progress)
    try buffer.flushAll()
    let changes = MemTable()
    try generation.begin(changing: changes).apply(
      erasures: events.keys.tombstones(), at: buffer.mark.position)
    try generation.environment.write { try $0.apply(changes) }
    opened.withLock { $0 = generation }
  }

  private func recover(timeout: Duration) throws {
    recoveryState.withLock { state in
      guard !exchange(&state.isRunning, with: true) else { return }
      DispatchQueue(label: "tallybook.recover").async(group: recovery) { [self] in
        var failure: (any Error)?
        do { try recover(progress: nil) } catch { failure = error }
        recoveryState.withLock { $0 = (false, failure) }
      }
    }
    guard recovery.wait(timeout: .now() + timeout / .seconds(1)) == .success else {
      throw StoreError(.unavailable, "The views were lost, and are being folded again. Try again shortly.")
    }
    if let failure = recoveryState.withLock({ $0.failure }) { throw failure }
  }

  // MARK: - Failing folds

  /// The projection, position and event type of the last failed fold. A successful fold clears the record.
  package var foldFailure: (projection: String, position: Int, type: String)? {
    let lines = folder.text(of: Self.failureNote)?.split(separator: "\n").map(String.init) ?? []
    return lines.count == 3 ? (lines[0], Int(lines[1]) ?? 0, lines[2]) : nil
  }

  func notingFoldFailure(_ body: () throws -> Void) throws {
    do {
      try body()
      try? folder[Self.failureNote].remove()
    } catch let failure as FoldFailure {
      // The cause may quote personal data, so it is not saved.
      try? folder.write("\(failure.projection)\n\(failure.position)\n\(failure.type)", to: Self.failureNote)
      throw StoreError(.unavailable, failure.description)
    }
  }
}

extension Generation {
  /// Layouts are not ordered as versions are, so if two builds have different layouts, the build that started
  /// later wins. Otherwise the two builds would rebuild the projection in turn forever.
  fileprivate func checkKeepsLayouts(of catalog: Catalog) throws {
    guard let name = catalog.layouts.first(where: { layouts[$0.key] ?? $0.value != $0.value })?.key else {
      return
    }
    throw StoreError(
      .incompatible,
      "Another build has changed the tables of projection \(name.quoted). Start this program again from that build."
    )
  }

  /// Copies these views row by row into a new generation, refolding the stale and `refolding` projections.
  package func copy(
    to folder: Folder, refolding: Set<Int> = [], events: EventLog, progress: ProgressReport? = nil
  )
    throws
    -> Generation
  {
    let catalog = events.catalog
    let copy = try Generation.create(in: folder, storeID: events.storeID, catalog: catalog)
    let refolded = refolding.union(stale)
    let kept = catalog.allProjections.subtracting(refolded).flatMap { catalog.projections[$0].tables }
    let mark = try environment.read { transaction in
      for table in kept { try copy.environment.copy(tables[table], of: transaction, to: copy.tables[table]) }
      return try self.mark(in: transaction)
    }
    if refolded.isEmpty {
      try copy.environment.write { try copy.setMark(mark, in: $0) }
    } else {
      let buffer = try ViewBuffer(copy, events: events)
      try buffer.fold(through: mark, only: refolded, progress: progress)
      try buffer.flushAll()
    }
    return copy
  }
}
