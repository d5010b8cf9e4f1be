/// A picture that is in the log, but whose file is missing or cannot be decrypted.
struct PictureFault: CustomStringConvertible {
  enum Kind: String {
    case missing = "is missing"
    case damaged = "is damaged"
    case damagedInDatabase = "is damaged in the database"
  }

  let picture: SealedPicture
  let kind: Kind

  var description: String { "\(PictureFiles.name)/\(picture.id.suffix(2))/\(picture.id) \(kind.rawValue)" }
}

extension [PictureFault] {
  private static let mostNamed = 20

  /// A sentence that names the first few faults.
  var summary: String {
    let rest = count > Self.mostNamed ? ", and so are \(count - Self.mostNamed) more pictures" : ""
    return prefix(Self.mostNamed).map(\.description).joined(separator: ", ") + rest + "."
  }
}

/// Checks that each picture that is neither removed nor erased has a file that its key decrypts.
///
/// The audit reads the pictures from the log, so that it needs no views and can check a backup.
struct PictureAudit {
  private struct Entry {
    let picture: SealedPicture
    let position: Int
    var wasUsed = false
  }

  static let remedy =
    "Copy those files from a backup, or give a picture up with 'tally do picture.remove --picture ID'."

  let store: Store

  /// Checks the store's own files. On a node, a file that has not been fetched yet is checked in the database.
  func faults(progress: ProgressReport?) throws -> [PictureFault] {
    try faults(
      in: store.folder, after: 0, through: .max, session: store.pictureFiles.newSession(), progress: progress)
  }

  /// Checks the files of a backup of the store, whose log ends at `position`.
  ///
  /// For pictures up to the position `checked`, it checks only that the file exists.
  func faults(
    inBackup backup: Folder, after checked: Int = 0, through position: Int, progress: ProgressReport?
  ) throws
    -> [PictureFault]
  {
    try faults(in: backup, after: checked, through: position, session: nil, progress: progress)
  }

  /// Replaces a backup's faulty files with the store's files, where those are intact. Returns the remaining
  /// faults.
  func mend(_ faults: [PictureFault], inBackup backup: Folder) throws -> [PictureFault] {
    try faults.filter { fault in
      let (id, copies) = (fault.picture.id, backup[PictureFiles.name])
      guard let sealed = try store.pictureFiles.folder.picture(id), fault.picture.opens(sealed) else {
        return true
      }
      try copies.writePicture(sealed, as: id)
      return false
    }
  }

  private func faults(
    in folder: Folder, after checked: Int, through position: Int, session: (any SharedLog)?,
    progress: ProgressReport?
  ) throws -> [PictureFault] {
    var found: [(fault: PictureFault, wasUsed: Bool)] = []
    var outage: StoreError?
    for (id, entry) in try pictures(through: position, progress: progress).sorted(by: { $0.key < $1.key }) {
      try progress?(0, 0)
      if entry.position <= checked, folder[PictureFiles.name].holdsPicture(id) { continue }
      let local = try folder[PictureFiles.name].picture(id)
      var sealed = local
      if local == nil, let session {
        do { if outage == nil { sealed = try session.picture(id) } } catch let error as StoreError
          where error.kind == .unavailable
        {
          outage = error
        }
        if outage != nil { continue }
      }
      guard sealed.map(entry.picture.opens) != true else { continue }
      let kind: PictureFault.Kind =
        sealed?.isEmpty != false ? .missing : local == nil ? .damagedInDatabase : .damaged
      found.append((PictureFault(picture: entry.picture, kind: kind), entry.wasUsed))
    }
    if let outage { store.warn("The pictures that this node has not fetched were not checked. \(outage)") }
    guard !found.isEmpty else { return [] }

    // A picture may have been removed or erased since `position`, or during the check.
    let current = try pictures(through: .max, progress: progress)
    var (faults, unfinished) = ([PictureFault](), [PictureFault]())
    for (fault, wasUsed) in found where current[fault.picture.id] != nil {
      // A picture's file is written after its event, and a running backup also copies the file after the
      // event.
      let mayFollow = !wasUsed || (folder.isRunningBackup && !fault.picture.isOverdue(at: store.clock()))
      if fault.kind == .missing, mayFollow { unfinished.append(fault) } else { faults.append(fault) }
    }
    // Backups often run during an upload, so only a check of the store itself warns of unfinished uploads.
    if !unfinished.isEmpty, folder == store.folder {
      store.warn("Some uploads are under way, or were cut short: \(unfinished.summary)")
    }
    return faults
  }

  /// The pictures as of a position, without those of the users who have been erased by now.
  private func pictures(through position: Int, progress: ProgressReport?) throws -> [String: Entry] {
    let events = store.catalog.vocabularies.flatMap(\.events).filter { $0.type is any PictureEvent.Type }
    let types = try store.history.loggedTypes().intersection(events.map(\.schema.name))
    guard !types.isEmpty else { return [:] }
    var entries: [String: Entry] = [:]
    let scan = try store.history.scan(from: 1, through: position, filter: EventFilter(types: types))
    while let batch = try scan.next() {
      try progress?(0, 0)
      for stored in batch.events {
        switch (try batch.withSecrets(stored) as? any PictureEvent)?.change {
        case .key(let key, of: let id):
          let picture = SealedPicture(id: id, key: key, added: stored.recordedAt)
          entries[id] = entries[id] ?? Entry(picture: picture, position: stored.position)
        case .use(of: let id): entries[id]?.wasUsed = true
        case .removal(of: let id): entries[id] = nil
        case nil: break
        }
      }
    }
    return entries
  }
}
