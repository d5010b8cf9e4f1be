import Foundation

/// The store's `scratch` folder, for views that are private to one process, such as those of a `PastBook`.
package struct ScratchDirectory: Sendable {
  let folder: Folder
  let locks: Locks
  /// No unencrypted data may be written to a backup's disk, so a backup uses the system's temporary folder
  /// instead.
  private let isOfBackup: Bool

  init(of store: Folder, locks: Locks) {
    folder = store["scratch"]
    self.locks = locks
    isOfBackup = store.isBackup
  }

  /// The views that `make` opens in a new folder. Their files are unlinked at once, so they disappear when
  /// the process exits.
  package func views<Views>(_ make: (Folder) throws -> Views) throws -> Views {
    try locks.scratch().holding(shared: true) {
      if !isOfBackup { try folder.create() }
      let temporary =
        isOfBackup
        ? Folder(NSTemporaryDirectory()).absolute.temporary(prefix: "tallybook-") : folder.temporary()
      defer { try? temporary.remove() }
      return try make(temporary)
    }
  }

  /// Waits until no process is creating views here, and then empties the folder.
  package func clear(patience: Duration?) throws {
    try locks.scratch().holding(patience: patience, folder.remove)
  }

  /// Removes the files that dead processes left behind. Files in use are kept.
  func removeLeftovers() { if !folder.entries.isEmpty { try? locks.scratch().ifFree(folder.remove) } }
}
