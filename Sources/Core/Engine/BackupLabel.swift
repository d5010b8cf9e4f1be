/// The file that makes a folder a backup, which can be read and restored but takes no commands.
package struct BackupLabel {
  package static let file = "backup"

  /// The store that applies its erasures to this backup. A restore asks that store for later erasures.
  package let origin: Folder
  /// For a running backup: distinguishes its folder from a copy of that folder, which erasures would not reach.
  package let running: String?

  package init(origin: Folder, running: String? = nil) {
    (self.origin, self.running) = (origin.resolved, running)
  }

  /// Nil if the folder has no label, or the label cannot be read.
  package init?(in folder: Folder) {
    guard let json = folder.text(of: Self.file).flatMap({ try? JSON(parsing: $0) }),
      let path = json["origin"]?.string
    else { return nil }
    (origin, running) = (Folder(path), json["running"]?.string)
  }

  package func write(to folder: Folder) throws {
    let json = JSON(present: ["origin": .string(origin.path), "running": running.map(JSON.string)])
    try folder.replace(Self.file, with: "\(json)\n")
  }
}

extension Folder {
  /// The label must be a file. A folder named `backup` is a backup that somebody has put inside a store.
  package var isBackup: Bool { contains(BackupLabel.file) && !self[BackupLabel.file].contains(".") }

  package func checkIsNoBackup() throws {
    guard isBackup else { return }
    throw Refusal.invalid(
      "read_only",
      "\(path) is a backup, which can only be read. Make a store of it with 'tally restore'.")
  }

  /// Replaces a small file's text, atomically and durably.
  package func replace(_ name: String, with text: String) throws {
    try write(text, to: name + ".new")
    try self[name + ".new"].move(to: self[name])
  }
}
