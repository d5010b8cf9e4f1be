import Foundation

/// The store's `scratch` folder, for views of one process's own, such as those of the past.
package struct ScratchDirectory: Sendable {
  let folder: Folder
  let locks: Locks
  /// A backup's disk gets nothing in the clear, so the system's temporary folder serves instead.
  private let isOfBackup: Bool

  init(of store: Folder, locks: Locks) {
    folder = store["scratch"]
    self.locks = locks
    isOfBackup = store.isBackup
  }

  /// The views that `make` opens in a new folder. Their files are unlinked at once, so they go when the process does.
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

  /// Waits for those who are making views, and removes all.
  package func clear(patience: Duration?) throws {
    try locks.scratch().holding(patience: patience, folder.remove)
  }

  /// Removes what a process left when it died. What is in use stays.
  func removeLeftovers() { if !folder.entries.isEmpty { try? locks.scratch().ifFree(folder.remove) } }
}
