import TallybookLog

/// The store that a backup came from, as a restore finds it. The store may be gone, or damaged in any part.
struct Origin {
  /// What has happened in the origin since the backup was made.
  struct LaterChanges {
    /// All of the origin's erasures, including those that the backup has.
    let erasures: [UserID]
    /// Whether the origin's log is known to end where the backup's log ends.
    let endsWithBackup: Bool
  }

  /// Why the origin's erasures cannot all be read.
  struct Unknown: Error { let reason: String }

  let folder: Folder
  let backup: (log: Log, keys: KeyFile)
  let catalog: Catalog
  let driver: (any SharedLog.Type)?

  /// The origin of the folder that is being restored. A backup names its origin in its label. For a store, the origin
  /// is the place where it was last written, which differs from `source` if that is a copy.
  static func folder(of source: Folder) -> Folder? {
    if source.isBackup { return BackupLabel(in: source)?.origin }
    return WriterLock.lastPlace(of: source)
  }

  /// Reads the later erasures from the origin's log or from its keys. One of the two must be undamaged.
  func laterChanges() throws(Unknown) -> LaterChanges {
    let storeID = backup.log.storeID
    guard !folder.isBackup, folder.contains("log") || folder.contains("keys") else {
      throw Unknown(reason: "there is no store at \(folder.path)")
    }
    if folder.contains(BookAddress.file) { try catchUp() }
    let keys = try? KeyFile(at: folder.path(of: "keys"), store: storeID, readOnly: true)
    var erased = ((try? keys?.tombstones()) ?? []).map { UserID($0.user) }
    do { erased += try Store.inheritedErasures(in: folder) } catch {
      throw Unknown(reason: "\(folder.path(of: Store.inheritedErasuresFile)) cannot be read")
    }
    do {
      let endsWithBackup = try readLog { erased.append($0) }
      return LaterChanges(erasures: erased, endsWithBackup: endsWithBackup)
    } catch let unknown as Unknown {
      throw unknown
    } catch {
      guard let keys, (try? keys.isSound && keys.count >= backup.keys.count) == true else {
        throw Unknown(reason: "neither the log nor the keys of \(folder.path) can be read whole")
      }
      return LaterChanges(erasures: erased, endsWithBackup: false)
    }
  }

  /// The origin's list of backups, if the origin is a store with this id.
  var backups: Backups? {
    guard !folder.isBackup,
      let keys = try? KeyFile(at: folder.path(of: "keys"), store: backup.log.storeID, readOnly: true),
      let locks = try? Locks(in: folder["locks"])
    else { return nil }
    return Backups(folder: folder, keys: keys, storeID: backup.log.storeID, locks: locks)
  }

  /// Calls `visit` for each erasure that the backup's log lacks. Returns whether both logs end at the same event.
  private func readLog(_ visit: (UserID) -> Void) throws -> Bool {
    let log = try Log(in: folder["log"], readOnly: true)
    guard log.storeID == backup.log.storeID else {
      throw Unknown(reason: "\(folder.path) is another store now")
    }
    try log.checkPages()
    let (end, copied) = try (log.read { try $0.head.mark }, backup.log.read { try $0.head.mark })
    let shared = min(end.position, copied.position)
    let agrees = try log.read { try $0.root(at: shared) } == backup.log.read { try $0.root(at: shared) }
    guard !agrees || end.position >= copied.position else {
      throw Unknown(reason: "\(folder.path) is older than the backup")
    }
    // A store that was itself restored may have diverged from the backup's history at any point.
    try log.verify(after: agrees ? shared : 0, through: end.position) { record in
      guard let event = record.event, event.type == UserErased.schema.name else { return }
      visit(try UserErased(cbor: event.clear).user)
    }
    return agrees && end.position == copied.position
  }

  /// A node lacks the erasures made on other nodes until it has caught up with the shared log.
  private func catchUp() throws(Unknown) {
    let store = try? Store(at: folder.path, catalog: catalog, sharing: driver, warn: { _ in })
    defer { store?.close() }
    guard (try? store?.follower?.followIfReachable()) == true else {
      throw Unknown(reason: "\(folder.path) is a node that cannot follow its book")
    }
  }
}
