import Foundation
import TallybookLog

/// A store on disk, with blocking calls. It opens the store's components and connects them. `Book` wraps a
/// store for asynchronous code, and the CLI uses the store directly.
package final class Store: Sendable {
  package typealias Clock = @Sendable () -> Timestamp
  /// Called for a problem that the store recovers from, such as a damaged snapshot.
  package typealias Warning = @Sendable (String) -> Void

  /// Lists erasures that the log may lack: those that were passed to a restore, or were applied to a backup.
  package static let inheritedErasuresFile = "erasures"

  /// Lists the folders that the store's mail has been written to, one a line.
  package static let mailFoldersFile = "mail-folders"

  package let folder: Folder
  package let clock: Clock
  package let warn: Warning
  package let events: EventLog
  package let locks: Locks
  package let views: LiveViews
  package let snapshots: SnapshotDirectory
  package let scratch: ScratchDirectory
  /// Keeps the store up to date with a shared log; nil for an embedded store.
  package let follower: Follower?
  package let cursors: CursorStore
  package let dueFailures: DueFailures
  let decisionSettings: Decider.Settings
  package let queries: QueryRunner
  let committer: Committer

  package var catalog: Catalog { events.catalog }
  package var log: Log { events.log }
  package var keys: KeyFile { events.keys }
  package var node: Node? { follower?.node }
  package var isCommitFailing: Bool { committer.isFailing }

  /// The position of the last event.
  package var position: Int {
    get throws { try events.head.position }
  }

  /// Atomically creates an empty store. The path must be free, or an empty folder.
  package static func create(at path: String) throws {
    try Folder(path).absolute.createAtomically { try create(in: $0, storeID: newID()) }
  }

  package static func create(in folder: Folder, storeID: String) throws {
    try Log.create(in: folder["log"], storeID: storeID)
    try KeyFile.create(at: folder.path(of: "keys"), store: storeID)
  }

  package static func newID() -> String { String(hex: Sodium.randomBytes(16)) }

  /// Opens the log and the keys. The views are opened when they are first needed.
  package init(
    at path: String, catalog: Catalog, sharing driver: (any SharedLog.Type)? = nil,
    clock: @escaping Clock = { .now }, snapshotInterval: Int = SnapshotDirectory.defaultInterval,
    warn: @escaping Warning = { warnOnStandardError($0) }
  ) throws {
    try catalog.check()
    let folder = Folder(path).absolute
    guard folder.contains("log") || folder.contains("keys") else {
      let isLocked = access(folder.path + "/", R_OK | X_OK) != 0 && errno == EACCES
      throw isLocked
        ? StoreError(.unavailable, "Cannot open \(path): Permission denied.")
        : StoreError(.missing, "There is no store at \(path).")
    }
    (self.folder, self.clock, self.warn) = (folder, clock, warn)
    let log = try Log(in: folder["log"])
    events = EventLog(
      log: log, keys: try KeyFile(at: folder.path(of: "keys"), store: log.storeID), catalog: catalog)
    try events.checkShapes()
    decisionSettings = Decider.Settings(
      clock: clock, barredUsers: Set(try Self.inheritedErasures(in: folder)))
    locks = try Locks(in: folder["locks"])
    dueFailures = DueFailures(in: locks.folder, warn: warn)
    let isBackup = folder.isBackup
    scratch = ScratchDirectory(of: folder, locks: locks)
    snapshots = SnapshotDirectory(
      in: folder["snapshots"], events: events, locks: locks, interval: snapshotInterval, warn: warn)
    let directory = ViewDirectory(
      in: folder["views"], events: events, snapshots: snapshots, locks: locks,
      scratch: isBackup ? scratch : nil, warn: warn)
    views = LiveViews(directory: directory, events: events, locks: locks) { [snapshots] position, newEvents in
      snapshots.takeIfDue(at: position, newEvents: newEvents, of: directory.linked)
    }

    let node = try Node(in: folder, events: events, locks: locks, driver: driver)
    follower = node.map { [views, locks] in Follower($0, views: views, notifier: locks.notifier, warn: warn) }
    cursors = CursorStore(folder: folder, log: log, locks: locks, node: node)
    let loss = folder.lossOfNodeFile
    queries = QueryRunner(views: views, log: log, clock: clock, follower: follower, lossOfNodeFile: loss)
    committer = try Committer(
      events: events, views: views, node: node, locks: locks, settings: decisionSettings,
      dueFailures: dueFailures
    ) {
      if let loss { throw loss }
      if isBackup { try folder.checkIsNoBackup() }
      if node == nil { try folder.checkHasNotMoved() }
    }
  }

  package convenience init(
    at path: String, features: [Feature], sharing driver: (any SharedLog.Type)? = nil,
    clock: @escaping Clock = { .now }, snapshotInterval: Int = SnapshotDirectory.defaultInterval,
    warn: @escaping Warning = { warnOnStandardError($0) }
  ) throws {
    try self.init(
      at: path, catalog: Catalog(features), sharing: driver, clock: clock, snapshotInterval: snapshotInterval,
      warn: warn)
  }

  package static func warnOnStandardError(_ warning: String) {
    try? FileHandle.standardError.write(contentsOf: Data("tallybook: \(warning)\n".utf8))
  }

  package static func inheritedErasures(in folder: Folder) throws -> [UserID] {
    guard folder.contains(inheritedErasuresFile) else { return [] }
    let file = try File(folder.path(of: inheritedErasuresFile), .read)
    return try file.read(upTo: file.size, at: 0).split(separator: 10).map {
      UserID(String(decoding: $0, as: UTF8.self))
    }
  }

  /// Prepares the views now instead of at the first query, so that the caller can show progress.
  package func prepareViews(progress: ProgressReport? = nil) throws {
    views.directory.removeLeftovers()
    snapshots.removeLeftovers()
    scratch.removeLeftovers()
    try follower?.followIfReachable(progress: progress)
    try views.catchUp(progress: progress)
    try recordOverdueShapes()
    // Folding may have taken longer than a node may answer without contacting the database.
    if node?.contact.isLost == true { follower?.refresh() }
  }

  /// Finishes the commands in progress, takes a snapshot if one is due, and flushes the views so that they
  /// survive a reboot. A later request opens the views again.
  package func close() {
    committer.finish()
    follower?.close()
    views.close()
    snapshots.finish()
  }

  // MARK: - Requests

  /// Runs requests in order, with as few commits as it can, and returns once all are durable.
  package func perform(_ requests: [Request]) -> [Reply] { stream().submit(requests).wait() }

  /// For a caller who submits more while earlier requests are being committed.
  ///
  /// - Parameter groupLimit: How many commands may share a commit.
  /// - Returns: A new stream.
  package func stream(groupLimit: Int? = nil) -> RequestStream {
    RequestStream(
      committer: committer, queries: queries, groupLimit: groupLimit ?? Committer.defaultGroupLimit)
  }

  /// Returns once every command that is under way has its answer.
  package func finishCommands() { committer.finish() }

  package func setCommitDelay(_ delay: Duration) { committer.setCommitDelay(delay) }

  package func read<Result>(as envelope: Envelope, _ body: (Context) throws -> Result) throws -> Result {
    try queries.read(as: envelope, body)
  }
}
