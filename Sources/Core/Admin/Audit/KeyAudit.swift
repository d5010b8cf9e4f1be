import TallybookLog

/// Checks that each user's key decrypts the user's records. A destroyed key must have an erasure in the log
/// or in a backup's list.
struct KeyAudit {
  private let file: KeyFile
  private var keyCheck: KeyCheck
  private var unexplained: [String: Int]
  private let listed: Set<String>
  private var erased: Set<String> = []

  init(_ file: KeyFile, catalog: Catalog, in folder: Folder) throws {
    self.file = file
    keyCheck = KeyCheck(file, catalog: catalog)
    unexplained = Dictionary(try file.tombstones().map { ($0.user, $0.slot) }, uniquingKeysWith: min)
    // The list of erasures is written before the tombstones, so it is read after them.
    listed = folder.isBackup ? Set(try Store.inheritedErasures(in: folder).map(\.rawValue)) : []
  }

  mutating func note(_ record: LogRecord) throws {
    guard let event = record.event else { return }
    if event.type == UserErased.schema.name {
      let user = try UserErased(cbor: event.clear).user.rawValue
      if unexplained.removeValue(forKey: user) == nil { erased.insert(user) }
    }
    try keyCheck.note(record)
  }

  func finish() throws {
    if let (user, slot) = unexplained.filter({ !listed.contains($0.key) }).min(by: { $0.value < $1.value }) {
      throw StoreError(
        .damaged,
        "Key \(slot), of user \(user.quoted), is destroyed, but the log holds no such erasure: it may have been cut short. "
          + "Restore a backup, with --erasures.")
    }
    // The erasure is committed but its key is not destroyed yet: it is still in progress, or a crash interrupted it.
    if !erased.isEmpty { try file.destroy(file.holders { erased.contains($0.user) && !$0.isErased }) }
  }
}
