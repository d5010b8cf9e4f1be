/// A store's `maintenance` folder: when any process last backed up or audited the store, and what the audits
/// found.
///
/// The notes are only informational, so they are not flushed, and failures to read or write them are ignored.
struct MaintenanceNotes {
  enum Subject: String {
    case backup = "last-backup"
    case backupFailure = "backup-failure"
    case backupAudit = "backup-audit"
    case logAudit = "log-audit"
    case viewAudit = "view-audit"
  }

  struct Note {
    let time: Timestamp
    /// A sentence without paths or personal data.
    let problem: String?
    /// The backup that the note is about.
    let path: String?
  }

  /// A running backup records its failure at each attempt, so a note older than this is from a backup that
  /// has stopped.
  private static let failureLife = 120_000

  static let pictureFinding = "Picture files are damaged or missing. 'tally audit verify' names them."
  static let backupPictureFinding =
    "Picture files of the latest backup are damaged or missing. Run 'tally backup' on it again."

  let store: Folder
  let clock: Store.Clock

  private var folder: Folder { store["maintenance"] }

  subscript(subject: Subject) -> Note? {
    guard let json = folder.text(of: subject.rawValue).flatMap({ try? JSON(parsing: $0) }),
      let time = json["at"]?.string.flatMap({ Timestamp($0) })
    else { return nil }
    return Note(time: time, problem: json["problem"]?.string, path: json["path"]?.string)
  }

  /// The time of the last log audit or the last views audit, whichever is older.
  var lastAudit: Timestamp? {
    guard let log = self[.logAudit], let views = self[.viewAudit] else { return nil }
    return min(log.time, views.time)
  }

  var findings: [String] { [.logAudit, .viewAudit, .backupAudit].compactMap { self[$0]?.problem } }

  var backupFailure: String? {
    self[.backupFailure].flatMap {
      clock().milliseconds - $0.time.milliseconds < Self.failureLife ? $0.problem : nil
    }
  }

  func write(_ subject: Subject, problem: String? = nil, path: String? = nil) {
    guard !store.isBackup else { return }
    let json = JSON(present: [
      "at": .string(clock().description), "problem": problem.map(JSON.string), "path": path.map(JSON.string),
    ])
    let bytes = Array("\(json)\n".utf8)
    // Overwrites in place, so that it works on a full disk.
    try? folder.create()
    let file = try? File(folder.path(of: subject.rawValue), .create)
    try? file?.write(bytes, at: 0)
    try? file?.resize(to: bytes.count)
  }

  func remove(_ subject: Subject) { try? folder[subject.rawValue].remove() }
}
