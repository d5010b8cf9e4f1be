import TallybookLog

extension Store {
  /// Atomically creates a node of a book, and creates the book too if it is new. The node has yet to catch up
  /// with the shared log.
  package static func createNode(at path: String, of address: BookAddress, through driver: any SharedLog.Type)
    throws
  {
    try driver.check(address)
    try Folder(path).absolute.createAtomically { draft in
      let session = driver.init(address, storeID: nil)
      _ = try session.create(BookMetadata(storeID: newID()), cursors: [:]) { _ in }
      let metadata = try session.metadata(of: address)
      try create(in: draft, storeID: metadata.storeID)
      try draft.enrol(under: metadata, at: address)
    }
  }

  /// Makes a node from a backup of the book, or from another node's folder, and fetches only what came later.
  /// It starts from the newest snapshot there, if there is one.
  package static func createNode(
    at path: String, of address: BookAddress, through driver: any SharedLog.Type, from backupPath: String,
    features: [Feature], progress: ProgressReport? = nil
  ) throws {
    try driver.check(address)
    let backup = Folder(backupPath).absolute
    guard backup.contains("log") else { throw StoreError(.missing, "There is no backup at \(backupPath).") }
    try Folder(path).checkIsOutside(backup)
    let log = try Log(in: backup["log"], readOnly: true)
    let keys = try KeyFile(at: backup.path(of: "keys"), store: log.storeID, readOnly: true)
    let metadata = try driver.init(address, storeID: nil).metadata(of: address)
    guard metadata.storeID == log.storeID else {
      throw Refusal.conflict("other_book", "\(backupPath) is not a backup of \(address).")
    }
    try Folder(path).absolute.createAtomically { draft in
      // Copy the snapshot before the log, so that the snapshot cannot be ahead of the log.
      try backup.copyNewestSnapshot(to: draft)
      let head = try log.read { try $0.head }
      try log.copy(through: head.position, receipts: head.mark.receipts, to: draft["log"], progress: progress)
      try keys.copy(keys.count, to: draft.path(of: "keys"))
      try draft.enrol(under: metadata, at: address)
      // Catching up with the shared log destroys the keys of the users who were erased after the backup.
      let store = try Store(at: draft.path, features: features, sharing: driver)
      do { try store.node?.follow(progress: progress) } catch let fault as StoreError
        where fault.kind == .damaged
      {
        throw StoreError(.damaged, "\(backupPath) holds a history that \(address) does not continue.")
      }
      try store.audit.verifyLogAndKeys()
    }
  }
}

extension SharedLog {
  fileprivate func metadata(of address: BookAddress) throws -> BookMetadata {
    guard let metadata = try metadata() else { throw StoreError(.missing, "There is no \(address).") }
    guard metadata.format == Log.format else {
      throw StoreError(
        .incompatible,
        "The \(address) has format \(metadata.format), and this build knows format \(Log.format). Use a newer build."
      )
    }
    return metadata
  }
}

extension Folder {
  fileprivate func enrol(under metadata: BookMetadata, at address: BookAddress) throws {
    if !metadata.erasures.isEmpty { try write(metadata.erasures, to: Store.inheritedErasuresFile) }
    try address.write(to: self)
  }

  fileprivate func copyNewestSnapshot(to store: Folder) throws {
    guard let name = self["snapshots"].entries.last(where: { Int($0) != nil }) else { return }
    let (original, copy) = (self["snapshots"][name], store["snapshots"][name])
    for folder in [copy.parent, copy] { try folder.create() }
    for file in original.entries { try original.copy(file, to: copy) }
    for folder in [copy, copy.parent] { try folder.flush() }
  }
}
