import Dispatch
import Synchronization
import TallybookLog

/// The store's `snapshots` folder: taking, choosing and dropping snapshots.
/// Whoever takes or drops one holds the maintenance lock.
package final class SnapshotDirectory: Sendable {
  package static let defaultInterval = 400_000

  package let folder: Folder
  private let events: EventLog
  private let locks: Locks
  private let warn: Store.Warning
  /// The fewest events between two automatic snapshots.
  private let interval: Int
  /// No snapshot is due before this position.
  private let nextDue = Atomic(0)
  private let background = DispatchGroup()

  init(in folder: Folder, events: EventLog, locks: Locks, interval: Int, warn: @escaping Store.Warning) {
    self.folder = folder
    self.events = events
    self.locks = locks
    self.interval = interval
    self.warn = warn
  }

  /// The folders that hold a snapshot while it is created and while it is removed, so that a partial snapshot
  /// is never visible.
  private var draft: Folder { folder["draft"] }
  private var dropped: Folder { folder["dropped"] }

  /// The newest first.
  package var all: [Snapshot] {
    folder.entries.compactMap { Int($0) == nil ? nil : Snapshot(in: folder[$0]) }.sorted {
      $0.position > $1.position
    }
  }

  /// Why a snapshot would be skipped; nil if it is valid. This reads the whole snapshot.
  package func fault(in snapshot: Snapshot) -> String? {
    objection(to: snapshot) ?? (snapshot.isIntact ? nil : "is damaged")
  }

  // MARK: - Opening

  /// Creates views in `destination` from the newest valid snapshot at or before `position`, or else empty
  /// views.
  package func startingPoint(in destination: Folder, upTo position: Int = .max) throws -> Generation {
    for name in folder.entries where Int(name) != nil && Snapshot(in: folder[name]) == nil {
      warn("Snapshot \(folder.path(of: name)) is damaged, and is passed over.")
    }
    for snapshot in all where snapshot.position <= position {
      if let generation = try open(snapshot, in: destination) { return generation }
    }
    return try Generation.create(in: destination, storeID: events.storeID, catalog: events.catalog)
  }

  /// Opens a copy of a snapshot as views. Warns and returns nil if the snapshot is invalid.
  package func open(_ snapshot: Snapshot, in destination: Folder) throws -> Generation? {
    var fault = objection(to: snapshot)
    if fault == nil {
      try events.checkHolds(snapshot.mark, of: snapshot.folder.path)
      try Generation.prepare(destination)
      if try snapshot.copy(into: destination) {
        return try Generation(in: destination, storeID: events.storeID, catalog: events.catalog)
      }
      try destination.remove()
      fault = "is damaged"
    }
    warn("Snapshot \(snapshot.folder.path) \(fault ?? ""), and is passed over.")
    return nil
  }

  // MARK: - Taking

  /// Takes a snapshot of the flushed views without blocking writers, and returns its position. Every row is checked as
  /// it is copied, so damage never reaches a snapshot.
  @discardableResult
  package func take(of live: Generation?) throws -> Int {
    try folder.parent.checkIsNoBackup()
    guard let live, live.stale.isEmpty else {
      throw StoreError(.unavailable, "The views went away before a snapshot could be taken. Try again.")
    }
    try live.checkCanWrite(events)
    try folder.create()
    try draft.remove()
    defer { try? draft.remove() }
    let copy = try live.copy(to: draft, events: events)
    let position = try copy.mark.position
    try Snapshot.seal(copy, storeID: events.storeID)
    try draft[Environment.lockFile].remove()
    let destination = folder[position.padded(to: 12)]
    try drop(destination)
    try draft.move(to: destination)
    try dropAll(except: Self.retained(of: all.filter { objection(to: $0) == nil }))
    return position
  }

  /// Takes a snapshot in the background, if the log has grown enough since the last snapshot and the
  /// maintenance lock is free.
  ///
  /// The snapshot waits for a flush with few `newEvents`. While the copy runs, LMDB cannot reuse replaced
  /// pages, so under load the views' file would grow.
  func takeIfDue(at position: Int, newEvents: Int, of live: @escaping @Sendable () throws -> Generation?) {
    @Sendable func due(after last: Int) -> Int { last + max(interval, last / 2) }
    @Sendable func newest() -> Int { all.first { objection(to: $0) == nil }?.position ?? 0 }
    guard position >= nextDue.load(ordering: .relaxed), newEvents <= interval / 100 else { return }
    let next = due(after: newest())
    // This process makes one attempt, successful or not, until the log has grown again.
    nextDue.store(position < next ? next : due(after: position), ordering: .relaxed)
    guard position >= next else { return }
    DispatchQueue(label: "tallybook.snapshot").async(group: background) { [self] in
      do {
        try locks.maintenance().ifFree { if position >= due(after: newest()) { try take(of: live()) } }
      } catch {
        warn("No snapshot was taken: \(error)")
      }
    }
  }

  /// Waits for an automatic snapshot that is in progress.
  package func finish() { background.wait() }

  // MARK: - Dropping

  /// Drops the snapshots that are invalid or that the retention rule does not keep, or all but the newest
  /// `keeping`. Returns how many were dropped.
  package func prune(keeping count: Int?) throws -> Int {
    let sound = all.filter { fault(in: $0) == nil && (try? events.checkHolds($0.mark, of: "")) != nil }
    return try dropAll(except: count.map { Array(sound.prefix($0)) } ?? Self.retained(of: sound))
  }

  @discardableResult
  package func dropAll(except kept: [Snapshot] = []) throws -> Int {
    let names = folder.entries.filter { name in !kept.contains { $0.folder.name == name } }
    for name in names { try drop(folder[name]) }
    return names.count
  }

  package func drop(_ snapshot: Folder) throws {
    try dropped.remove()
    // On a full disk the move may fail. The snapshot is removed anyway, since that frees space.
    try? snapshot.move(to: dropped)
    for folder in [snapshot, dropped] { try folder.remove() }
  }

  /// Removes the folders left by a process that died while taking or dropping a snapshot.
  func removeLeftovers() {
    let leftovers = [draft, dropped].filter(\.exists)
    if !leftovers.isEmpty {
      try? locks.maintenance().ifFree { for folder in leftovers { try folder.remove() } }
    }
  }

  private func objection(to snapshot: Snapshot) -> String? {
    snapshot.objection(storeID: events.storeID, catalog: events.catalog)
  }

  /// The snapshots to keep: the newest two, and the oldest from each of the log's last four doublings in
  /// length.
  private static func retained(of snapshots: [Snapshot]) -> [Snapshot] {
    let doublings = Dictionary(grouping: snapshots, by: \.position.leadingZeroBitCount)
    return snapshots.prefix(2) + doublings.keys.sorted().prefix(4).compactMap { doublings[$0]?.last }
  }
}
