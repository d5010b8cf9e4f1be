import TallybookLog

/// What a restore has done.
public struct Restoration: Sendable {
  /// The last position that was taken from the backup.
  public let position: Int
  /// How many users were erased after that position.
  public let erased: Int
  /// Whether events after that position are lost, or may be. If so, all logins, screens and mailed tokens
  /// have been revoked.
  public let hasLostHistory: Bool
  /// Set if the erasures came only from a running backup: the time of its last record. Later erasures are missing.
  public let erasuresKnownUntil: Timestamp?
  /// The ids of the pictures whose files are damaged or missing in the backup, and so in the new store.
  public let lostPictures: [String]
}

extension Store {
  /// Makes a new store from a backup, and verifies it. Every erasure is applied: those in the backup, even
  /// past `point`, those in the backup's original store, and `erasures`.
  ///
  /// - Parameters:
  ///   - backupPath: A backup, or a store.
  ///   - path: Where the new store is to be.
  ///   - point: The last point of the history to keep; by default the end.
  ///   - erasures: More users to erase. The list is required, even if it is empty, when the origin's erasures
  ///     cannot be read. A running backup does not need it.
  ///   - originPath: Where the store that the backup came from is now, if it has been moved.
  ///   - catalog: The book's catalog.
  ///   - driver: The database driver, for an origin that is a node.
  ///   - progress: Called as the work advances.
  /// - Returns: What was restored.
  /// - Throws: A `Refusal` or a `StoreError`. No store is created then.
  package static func restore(
    _ backupPath: String, at path: String, upTo point: HistoryPoint? = nil, erasures: [UserID]? = nil,
    origin originPath: String? = nil, catalog: Catalog, sharing driver: (any SharedLog.Type)? = nil,
    progress: ProgressReport? = nil
  ) throws -> Restoration {
    let backup = Folder(backupPath).absolute
    guard backup.contains("log") else { throw StoreError(.missing, "There is no backup at \(backupPath).") }
    try Folder(path).checkIsOutside(backup)
    let log = try Log(in: backup["log"], readOnly: true)
    // The backup's pages are read before the copy verifies them, so check them now. A restore to a point skips this
    // check, since the damage may lie after that point.
    if point == nil { try log.checkPagesInUse() }
    let keys = try KeyFile(at: backup.path(of: "keys"), store: log.storeID, readOnly: true)
    let (head, position) = try log.read { log in
      try (log.head, point.map { try log.endOfCommand(at: $0) } ?? log.head.position)
    }
    if case .time(let time) = point, position == 0 {
      throw Refusal.notFound("unknown_position", "The backup holds nothing that was recorded by \(time).")
    }
    let receipts = try log.read {
      position == head.position ? head.mark.receipts : try $0.receiptCount(atCut: position)
    }
    let origin = (originPath.map { Folder($0).absolute } ?? Origin.folder(of: backup)).map {
      Origin(folder: $0, backup: (log, keys), catalog: catalog, driver: driver)
    }

    let isRunning = originPath == nil && backup.isRunningBackup
    var erasuresKnownUntil: Timestamp?
    func learn() throws -> (erasures: [UserID], hasLostHistory: Bool) {
      var laterChanges: Origin.LaterChanges?
      do throws(Origin.Unknown) {
        guard let origin else { throw Origin.Unknown(reason: "it does not say which store it came from") }
        laterChanges = try origin.laterChanges()
      } catch {
        guard erasures != nil || isRunning else {
          throw Refusal.erasuresUnknown(since: backupPath, error.reason)
        }
        if erasures == nil { erasuresKnownUntil = head.recordedAt }
      }
      let own = try keys.tombstones().map { UserID($0.user) } + inheritedErasures(in: backup)
      let all = Set(own + (laterChanges?.erasures ?? []) + (erasures ?? []))
      if erasures == nil, originPath == nil, let disputed = backup.disputedErasures.subtracting(all).min() {
        throw Refusal.erasuresUnknown(
          since: backupPath,
          "a store that was restored or copied from it has erased '\(disputed)', and its own store has not")
      }
      return (all.sorted(), position < head.position || laterChanges?.endsWithBackup != true)
    }

    var restoration = Restoration(
      position: position, erased: 0, hasLostHistory: true, erasuresKnownUntil: nil, lostPictures: [])
    let originsBackups = origin?.backups
    defer { try? originsBackups?.settleDrafts() }
    try Folder(path).absolute.createAtomically(for: backup) { draft in
      let doomed = Set(try learn().erasures.map(\.rawValue))
      // The origin may be full or damaged, and that must not stop the restore.
      try? originsBackups?.lock().holding { try originsBackups?.note(draft: draft, of: nil) }
      try log.copy(through: position, receipts: receipts, to: draft["log"], progress: progress)
      try keys.copy(keys.count, to: draft.path(of: "keys"))
      try backup.copy(CursorStore.name, to: draft)
      try backup.copyPictures(to: draft)

      let store = try Store(at: draft.path, catalog: catalog)
      defer { store.close() }
      try store.cursors.rewindToEndOfLog()
      // Destroying the keys first keeps erased data out of the views.
      try store.keys.destroy(store.keys.holders { doomed.contains($0.user) && !$0.isErased })
      try store.views.catchUp(progress: progress)
      // The origin may have erased more users in the meantime.
      let (latest, hasLostHistory) = try learn()
      let erased = try store.repeatErasures(
        of: doomed.union(latest.map(\.rawValue)).sorted().map { UserID($0) })
      if hasLostHistory {
        _ = try store.perform([Request(SettleLostHistory(), Envelope(.operator))])[0].get()
      }
      // Views that held a user before the erasure keep bytes of that user's data in their free pages.
      if !doomed.isSuperset(of: latest.map(\.rawValue)) { try store.maintenance.purge(progress: progress) }
      try store.audit.verifyLogAndKeys(progress: progress)
      // A lost picture must not keep the rest from being restored.
      let faults = try store.pictureAudit.faults(progress: progress)
      if !faults.isEmpty {
        store.notes.write(.logAudit, problem: MaintenanceNotes.pictureFinding)
        store.warn("In \(backupPath), and so in the new store, \(faults.summary) \(PictureAudit.remedy)")
      }
      // This comes last, so that no backup records the draft as its store.
      try draft.inheritBackups(from: backup, and: originsBackups?.folder)
      try (originsBackups?.folder ?? backup).copy(Self.mailFoldersFile, to: draft)
      restoration = Restoration(
        position: position, erased: erased, hasLostHistory: hasLostHistory,
        erasuresKnownUntil: erasuresKnownUntil, lostPictures: faults.map(\.picture.id))
    }
    return restoration
  }

  /// Erases these users, and returns how many of them the restored log contained. The ids of the others stay
  /// reserved.
  private func repeatErasures(of users: [UserID]) throws -> Int {
    let (enrolled, present, absent) = try views.read { views, _ in
      try (
        views.core.enrolled, users.filter { try views.core.slot(of: $0) != nil },
        users.filter { try !views.core.knows($0) }
      )
    }
    try keys.truncate(to: enrolled)
    for reply in perform(try present.map { try Request(RepeatErasure(user: $0), Envelope(.operator)) }) {
      _ = try reply.get()
    }
    if !absent.isEmpty { try folder.writeErasures(absent) }
    return present.count
  }
}

extension Folder {
  /// Writes the restored store's list of backups: the source backup, and every backup on the readable lists of both
  /// folders.
  fileprivate func inheritBackups(from backup: Folder, and origin: Folder?) throws {
    var list = BackupList()
    for source in [backup, origin].compactMap({ $0 }) {
      if source.isBackup { list.add(BackupList.Backup(folder: source.canonical)) }
      for backup in (try? BackupList(in: source))?.backups ?? [] { list.add(backup) }
    }
    for index in list.backups.indices { list.backups[index].parentStore = origin?.canonical }
    if !list.backups.isEmpty { try list.write(to: self) }
  }
}

extension Refusal {
  fileprivate static func erasuresUnknown(since backup: String, _ reason: String) -> Refusal {
    .invalid(
      "erasures_unknown",
      "A restore of \(backup) could bring back users who were erased since: \(reason). Name that store with --origin, "
        + "or give the list from 'tally audit erasures' with --erasures, or say that there are none with --no-erasures."
    )
  }
}

/// Erases a user who was erased in the events that the restore left out. Clients cannot send it.
private struct RepeatErasure: Decidable {
  typealias Result = Void

  static let access = Access.operator
  static var schema: Schema { UserErased.schema }

  let user: UserID

  init(user: UserID) { self.user = user }
  init(cbor reader: inout ByteReader) throws { user = try UserErased(cbor: &reader).user }
  func write(cbor writer: inout ByteWriter) { UserErased(user: user).write(cbor: &writer) }

  func decide(in context: DecisionContext) throws { try context.emit(UserErased(user: user)) }
}

/// Runs each feature's `afterLostHistory` after a restore that has lost events. Clients cannot send it.
private struct SettleLostHistory: Decidable {
  typealias Result = Void

  static let access = Access.operator
  /// Borrows the schema of `tick`. This command has no fields either, and the log stores no name for a
  /// command without an id.
  static var schema: Schema { Tick.schema }

  init() {}
  init(cbor reader: inout ByteReader) throws { _ = try Tick(cbor: &reader) }
  func write(cbor writer: inout ByteWriter) { Tick().write(cbor: &writer) }

  func decide(in context: DecisionContext) throws { try context.settleLostHistory() }
}
