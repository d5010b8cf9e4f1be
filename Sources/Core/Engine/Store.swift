import Foundation
import Synchronization
import TallybookLog

/// A store on disk, with blocking calls. `Book` is its face for asynchronous code; the CLI uses it directly.
package final class Store: Sendable {
  package typealias Clock = @Sendable () -> Timestamp
  package typealias Warning = @Sendable (String) -> Void

  /// So many queries in a row share a read at most, since it keeps the pages that it sees from being used again.
  private static let queriesPerRead = 128
  package static let defaultSnapshotInterval = 400_000

  package let folder: Folder
  package let catalog: Catalog
  package let clock: Clock
  /// Rings after each commit, by any process.
  package let bell: Bell
  /// Its tie to a log that several machines share; nil where its own log is the one of record.
  package let node: Node?
  let log: Log
  let keys: KeyFile
  /// Ids that were erased in a history that a restore left behind. They stay taken.
  let inheritedErasures: Set<UserID>
  let lock: WriterLock
  let viewsFolder: Folder
  let openViews = Mutex<(name: String, generation: Generation)?>(nil)
  let hasWritten = Atomic(false)
  /// Set by each read of the views, for a writer who would rather put off writing them.
  let hasBeenRead = Atomic(false)
  /// The position before which no snapshot is due.
  let nextSnapshot = Atomic(0)
  /// The fewest events between two snapshots that are taken unasked.
  let snapshotInterval: Int
  /// Work on other threads that `close` waits for.
  let background = DispatchGroup()
  /// Told of trouble that the store gets past, such as a damaged snapshot.
  let warn: Warning
  let writer = Writer()

  var locksFolder: Folder { folder["locks"] }

  /// Makes an empty store where there is nothing, or an empty folder. It appears whole or not at all.
  package static func create(at path: String) throws {
    try Folder(path).absolute.createAtomically { try create(in: $0, storeID: newID()) }
  }

  static func create(in folder: Folder, storeID: String) throws {
    try Log.create(in: folder["log"], storeID: storeID)
    try KeyFile.create(at: folder.path(of: "keys"), store: storeID)
  }

  static func newID() -> String { String(hex: Sodium.randomBytes(16)) }

  /// Opens the log and the keys. The views are opened when they are first needed.
  package init(
    at path: String, catalog: Catalog, sharing driver: (any SharedLog.Type)? = nil,
    clock: @escaping Clock = { .now }, snapshotInterval: Int = defaultSnapshotInterval,
    warn: @escaping Warning = { warnOnStandardError($0) }
  ) throws {
    self.catalog = catalog
    try catalog.check()
    folder = Folder(path).absolute
    guard folder.contains("log") || folder.contains("keys") else {
      let isLocked = access(folder.path + "/", R_OK | X_OK) != 0 && errno == EACCES
      throw isLocked
        ? StoreError(.unavailable, "Cannot open \(path): Permission denied.")
        : StoreError(.missing, "There is no store at \(path).")
    }
    log = try Log(in: folder["log"])
    keys = try KeyFile(at: folder.path(of: "keys"), store: log.storeID)
    inheritedErasures = Set(try Self.inheritedErasures(in: folder))
    try folder["locks"].create()
    lock = try WriterLock(in: folder["locks"])
    bell = try Bell(at: folder["locks"].path(of: "bell"))
    viewsFolder = folder["views"]
    node = try Node(in: folder, storeID: log.storeID, driver: driver)
    self.clock = clock
    self.warn = warn
    self.snapshotInterval = snapshotInterval
  }

  package convenience init(
    at path: String, features: [Feature], sharing driver: (any SharedLog.Type)? = nil,
    clock: @escaping Clock = { .now }, snapshotInterval: Int = defaultSnapshotInterval,
    warn: @escaping Warning = { warnOnStandardError($0) }
  ) throws {
    try self.init(
      at: path, catalog: Catalog(features), sharing: driver, clock: clock, snapshotInterval: snapshotInterval,
      warn: warn)
  }

  package static func warnOnStandardError(_ warning: String) {
    try? FileHandle.standardError.write(contentsOf: Data("tallybook: \(warning)\n".utf8))
  }

  /// Gets the views ready for queries now, rather than at the first, and so can show progress.
  package func prepareViews(progress: ProgressReport? = nil) throws {
    removeLeftovers()
    try followIfReachable(progress: progress)
    _ = try currentGeneration(progress: progress)
    do { try updateViews(progress: progress) } catch let error as StoreError where error.kind == .unavailable
    {
      try readAheadOfViews(after: error) { _, _ in }
      warn("\(error) Until then, queries are slower.")
    }
  }

  /// Brings the views up to the log.
  func updateViews(progress: ProgressReport? = nil) throws {
    let generation = try currentGeneration(progress: progress)
    guard try generation.read({ try $0.mark }) != log.read({ try $0.head.mark }) else { return }
    hasWritten.store(true, ordering: .relaxed)
    try locked { _ = try catchUp($0, progress: progress) }
  }

  /// Runs requests in order, with as few commits as it can, and returns once all are durable.
  package func perform(_ requests: [Request]) -> [Reply] { perform(requests, expectingMore: false) }

  /// - Parameters:
  ///   - requests: What to run.
  ///   - groupSize: How many commands may share a commit.
  ///   - expectingMore: Whether another call follows at once. Writing the views can then wait, which is faster.
  /// - Returns: A reply to each.
  package func perform(_ requests: [Request], groupSize: Int = .max, expectingMore: Bool) -> [Reply] {
    let isStreaming = expectingMore && requests.contains(where: \.isCommand)
    var requests = requests
    var replies: [Reply] = []
    while replies.count < requests.count {
      let first = replies.count
      guard requests[first].isCommand || isStreaming else {
        replies += answer(requests[first...].prefix(Self.queriesPerRead).prefix { !$0.isCommand })
        continue
      }
      // A preparation may read, so what comes before it is committed first.
      let end = requests[(first + 1)...].firstIndex { $0.preparation != nil } ?? requests.count
      do { if requests[first].preparation != nil { try prepare(&requests[first]) } } catch {
        replies.append(.failure(reworded(Refusal(error), for: requests[first].envelope.caller)))
        continue
      }
      do {
        hasWritten.store(true, ordering: .relaxed)
        replies += try lockedForCommands {
          try writer.commit(
            requests[first..<end], groupSize: groupSize, expectingMore: expectingMore, to: $0, in: self)
        }
        bell.ring()
        // Copying the views keeps their old pages in use, so under full load it would bloat them, and waits.
        if !expectingMore, end - first < 256, case .success(let last)? = replies.last {
          snapshotIfDue(at: last.position)
        }
      } catch {
        replies += repeatElement(.failure(Refusal(error)), count: end - first)
      }
      // A commit that fails takes the queries among its commands with it, though they need none.
      for index in first..<replies.count where !requests[index].isCommand {
        if case .failure(let refusal) = replies[index], refusal.code == .unavailable {
          replies[index] = answer(requests[index...index])[0]
        }
      }
    }
    return replies
  }

  /// Commits commands that need no preparation, and then as many of the source's groups as it sees fit.
  /// Those whose replies the source has not got were not run, unless it throws.
  func stream(_ first: ArraySlice<Request>, then source: GroupSource) throws {
    hasWritten.store(true, ordering: .relaxed)
    let rest = try lockedForCommands {
      try writer.commit(first, groupSize: .max, expectingMore: true, source: source, to: $0, in: self)
    }
    bell.ring()
    source.landed(rest)
  }

  /// Does what was put off while more commands were expected.
  func rest() {
    if lock.viewsLag { try? locked { try writer.settle($0, in: self) } }
    if let position = try? position { snapshotIfDue(at: position) }
  }

  /// Takes a snapshot that is due, and flushes the views so that they outlast a restart of the machine,
  /// if this process has written them.
  package func close() {
    node?.close()
    guard hasWritten.exchange(false, ordering: .relaxed) else { return }
    rest()
    defer { background.wait() }
    guard let generation = try? linkedGeneration(), !generation.isFlushed else { return }
    // The bulk goes first, while others may still write.
    var isSound = (try? generation.environment.flush()) != nil
    try? lock.holding {
      // While the views are behind, another process may be writing its backlog to them.
      if isSound, try generation.read({ try $0.mark }) == log.read({ try $0.head.mark }) {
        isSound = (try? generation.environment.flush()) != nil
        if isSound { try generation.markFlushed() }
      }
      // The system forgets the pages that it failed to write, so the next flush would succeed without them.
      if !isSound { try discard(generation) }
    }
  }

  func prepare(_ request: inout Request) throws {
    guard let preparation = request.preparation else { return }
    // A password may have been set on another node a moment ago.
    refresh()
    let lookup = Lookup { [envelope = request.envelope] in try self.read(as: envelope, $0) }
    // Deciding gives a rejected caller their refusal, or the first answer to a command that they repeat.
    request.prepared = try lookup.read(request.admitsCaller) ? preparation(lookup) : ()
  }

  package func read<Result>(as envelope: Envelope, _ body: (Context) throws -> Result) throws -> Result {
    try readViews { views, _ in
      try body(Context(envelope, clock: clock(), views: views, records: Records(log: log)))
    }
  }

  /// Answers queries, all at one position.
  private func answer(_ queries: ArraySlice<Request>) -> [Reply] {
    do {
      return try readViews { views, position in
        queries.map { query in
          let clock = clock()
          return Result { try query.answer(in: views, at: position, log: log, clock: clock) }.mapError {
            Context(query.envelope, clock: clock, views: views, records: Records(log: log)).reworded($0)
          }
        }
      }
    } catch {
      return queries.map { _ in .failure(Refusal(error)) }
    }
  }
}

extension Request {
  func answer(in views: ViewState, at position: Int, log: Log, clock: Timestamp) throws -> Outcome {
    guard case .query(let query) = body else {
      throw Refusal.invalid("read_only", "Only queries can be answered here, not commands.")
    }
    try envelope.checkTime(clock: clock)
    let context = Context(envelope, clock: clock, views: views, records: Records(log: log))
    return try query.outcome(in: context, at: position)
  }
}
