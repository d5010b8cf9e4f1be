/// The file that makes a folder a backup, which can be read and restored but takes no commands.
package struct BackupLabel {
  package static let file = "backup"

  /// The store whose erasures reach the backup, and which a restore asks for later ones.
  package let origin: Folder

  package init(origin: Folder) { self.origin = origin.resolved }

  /// Nil if there is none, or it cannot be read.
  package init?(in folder: Folder) {
    guard let path = folder.text(of: Self.file).flatMap({ try? JSON(parsing: $0) })?["origin"]?.string
    else { return nil }
    origin = Folder(path)
  }

  package func write(to folder: Folder) throws {
    try folder.replace(Self.file, with: "\(["origin": .string(origin.path)] as JSON)\n")
  }
}

extension Folder {
  /// A folder of that name is no label: it is a backup that somebody has put inside a store.
  package var isBackup: Bool { contains(BackupLabel.file) && !self[BackupLabel.file].contains(".") }

  package func checkIsNoBackup() throws {
    guard isBackup else { return }
    throw Refusal.invalid(
      "read_only",
      "\(path) is a backup, which can only be read. Make a store of it with 'tally restore'.")
  }

  /// Gives a small file new text, in one durable step.
  package func replace(_ name: String, with text: String) throws {
    try write(text, to: name + ".new")
    try self[name + ".new"].move(to: self[name])
  }
}
