/// A store's `locks` folder. Each call opens its lock file again, so that the lock also excludes other
/// threads.
package struct Locks: Sendable {
  package let folder: Folder
  /// Signals each commit, by any process.
  package let notifier: CommitNotifier

  package init(in folder: Folder) throws {
    try folder.create()
    self.folder = folder
    notifier = try CommitNotifier(at: folder.path(of: "bell"))
    // Creates the views lock now, because queries open it and must still work once the disk is full.
    _ = try views()
  }

  /// For appending to the log and changing the keys.
  package func writer() throws -> WriterLock { try WriterLock(in: folder) }

  /// For writing the current views to LMDB.
  func views() throws -> File { try named("views") }

  /// Shared by the processes that have committed something, and so will flush the views themselves.
  func committers() throws -> File { try named("committers") }

  /// Shared by the processes that keep a `Book` open. Any folding that they have to do delays their callers.
  func servers() throws -> File { try named("servers") }

  /// For making or removing generations and snapshots.
  package func maintenance() throws -> File { try named("maintenance") }

  /// Shared while a process uses the scratch folder. Clearing the folder takes the lock exclusively.
  package func scratch() throws -> File { try named("scratch") }

  package func named(_ name: String) throws -> File { try File(folder.path(of: name), .create) }
}
