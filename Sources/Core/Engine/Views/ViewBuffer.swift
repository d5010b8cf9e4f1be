import Foundation
import TallybookLog

/// A generation's views with the changes that LMDB does not have yet. One thread at a time uses it.
///
/// Changes collect in a memtable. When the memtable is full or old, it is frozen and flushed on another
/// thread, and a new memtable takes its place. The frozen memtable then serves as a cache.
package final class ViewBuffer {
  /// The changes up to some point, which readers can share.
  struct Changes: Sendable {
    let generation: Generation
    fileprivate let newest: MemTable.Layer
    fileprivate let flush: ViewFlush?
    /// The LMDB commit that the buffer began with.
    fileprivate let origin: Int

    /// The memtable layers that a transaction at `commit` must read through; nil if they do not apply to it.
    func layers(over commit: Int) -> [MemTable.Layer]? {
      guard let flush else { return commit == origin ? [newest] : nil }
      return flush.layer(over: commit).map { [newest, $0] }
    }
  }

  /// Thrown once another process has written the views, so that the buffer has to be dropped.
  struct Superseded: Error {}

  /// The size at which a memtable is full. It is smaller under a memory limit, and `TALLYBOOK_CACHE_KIB`
  /// overrides it.
  package static let sizeLimit = {
    let kibibytes = ProcessInfo.processInfo.environment["TALLYBOOK_CACHE_KIB"].flatMap { Int32($0) }
    return kibibytes.map { Int(max(1, $0)) << 10 }
      ?? min(128 << 20, (MemoryLimit.tightest?.bytes ?? .max) / 32)
  }()

  /// A flush makes every other process drop its changes and refold the commits made meanwhile. So while another
  /// process is a server, the memtable is kept small enough to flush quickly.
  private static let sizeBesideServer = 8 << 20

  /// How long an optional flush waits for the views lock, whose holder may be a stopped process.
  static let briefTimeout = Duration.milliseconds(200)

  package let generation: Generation
  let keys: KeyRing
  /// How far the log is folded.
  package private(set) var mark: LogMark
  /// When the active memtable got its first commit; nil if it has none.
  private(set) var changedSince: ContinuousClock.Instant?
  /// How many events the active memtable holds.
  private(set) var newEvents = 0

  private let events: EventLog
  /// The views lock; nil for private views, which no other process uses.
  private let lock: File?
  /// Tells whether another process serves callers from the same views.
  private let isBesideServer: () -> Bool
  private let origin: Int
  private let flushThread = DispatchQueue(label: "tallybook.views")
  private var active: MemTable
  private var flush: ViewFlush?
  /// The size at which `active` is full.
  private var capacity: Int
  /// Whether `checkCanWrite` has passed since the buffer last folded other processes' commits.
  private var isChecked = false
  /// The open draft over `active`, and the decider that works on it.
  private var open: (views: ViewState, decider: Decider?)?

  package init(
    _ generation: Generation, events: EventLog, lock: File? = nil, capacity: Int = sizeLimit,
    isBesideServer: @escaping () -> Bool = { false }
  ) throws {
    self.capacity = capacity
    self.isBesideServer = isBesideServer
    self.generation = generation
    self.events = events
    self.lock = lock
    keys = KeyRing(events.keys)
    active = MemTable(spillingInto: generation.folder)
    (mark, origin) = try generation.environment.read { (try generation.mark(in: $0), $0.commit) }
    fitCapacity()
  }

  var isFull: Bool { active.size >= capacity }

  /// Whether flushing the memtable would replace more than `bytes` of pages, at the last flush's rate for a row.
  /// A much smaller flush is no guide, because fewer of its rows share a page.
  func wouldReplace(moreThan bytes: Int) -> Bool {
    guard let flush, flush.replacedBytes > bytes / 2 else { return false }
    return active.rowCount * flush.replacedBytes > flush.layer.table.rowCount * bytes
  }

  /// Whether the buffer holds changes that are not yet in LMDB.
  var isUnwritten: Bool {
    guard changedSince == nil, let flush else { return changedSince != nil }
    return if case .written = flush.outcome { false } else { true }
  }

  /// Whether another process has written the views.
  var isSuperseded: Bool {
    func fits(_ commit: Int) -> Bool { flush.map { $0.layer(over: commit) != nil } ?? (commit == origin) }
    if case .superseded = flush?.outcome { return true }
    // `lastCommit` is cheap, but also counts a commit whose process died before announcing it, so a read confirms.
    return !fits(generation.environment.lastCommit)
      && (try? generation.environment.read { fits($0.commit) }) != true
  }

  /// Throws if the log holds events that this build has skipped.
  func checkCanWrite() throws {
    if !isChecked { try generation.checkCanWrite(events) }
    isChecked = true
  }

  /// The views with all changes so far, to read and to change.
  package func views() throws -> ViewState {
    if let open { return open.views }
    let views = try generation.begin(changing: active)
    if let flush {
      guard let layer = flush.layer(over: views.transaction.commit) else { throw Superseded() }
      views.transaction.layers = [layer]
    } else if views.transaction.commit != origin {
      throw Superseded()
    }
    open = (views, nil)
    return views
  }

  /// A second draft over all changes so far, whose own changes stay in `changes`.
  package func draft(changing changes: MemTable) throws -> ViewState {
    let views = try generation.begin(changing: changes)
    guard let layers = try seal().layers(over: views.transaction.commit) else { throw Superseded() }
    views.transaction.layers = layers
    return views
  }

  func decider(_ settings: Decider.Settings) throws -> Decider {
    let decider =
      try open?.decider
      ?? Decider(
        views: views(), changes: active, log: events.log, keys: keys, settings: settings,
        shapes: ShapeRecorder(for: events))
    open?.decider = decider
    return decider
  }

  /// Ends the draft, since an open draft stops LMDB from reusing pages. The next use begins a new draft.
  func endDraft() { open = nil }

  /// The changes so far, for readers. Throws if the changes were computed from damaged rows.
  func seal() throws -> Changes {
    if let damage = open?.views.transaction.damage { throw damage }
    return Changes(generation: generation, newest: active.seal(), flush: flush, origin: origin)
  }

  /// Records that the buffer now covers the log up to `end`.
  func advance(to end: LogMark) {
    guard end != mark else { return }
    newEvents += end.position - mark.position
    (mark, changedSince) = (end, changedSince ?? .now)
  }

  // MARK: - Folding

  /// Folds the log up to `target`, which must be the end of a command, and verifies the records against the
  /// tree. If this throws, the buffer has to be dropped.
  ///
  /// - Parameters:
  ///   - target: Where to stop.
  ///   - projections: The projections to fold; nil for all.
  ///   - progress: Called as the work advances.
  /// - Throws: A `StoreError`, a `FoldFailure` or `Superseded`.
  package func fold(
    through target: LogMark, only projections: Set<Int>? = nil, progress: ProgressReport? = nil
  ) throws {
    guard mark != target else { return }
    // Private views are saved, so they may skip no event. Shared views may, as `checkCanWrite` guards their flush.
    let tail = try LogTail(
      events, from: mark, to: target, keys: keys, of: generation.folder.parent.path,
      skipsUnknownTypes: lock != nil && !events.catalog.isSelection)
    var erasedSlots: [Int] = []
    while let chunk = try tail.next() {
      isChecked = false
      let erased = try fold(chunk, only: projections)
      // A crash may have come between an erasure's commit and the destruction of its key.
      try events.keys.destroy(erased)
      erasedSlots += erased.map(\.slot)
      advance(to: chunk.end)
      if chunk.end != target { try progress?(chunk.end.position, target.position) }
      // A flush of shared views may be waiting for a stopped process, so a reader does not wait for the
      // flush.
      if isFull { try makeRoom(waits: !mayGrow) }
    }
    for slot in erasedSlots { keys.forget(slot: slot) }
  }

  /// Folds a chunk, and returns the key slots of the users that the chunk erases.
  private func fold(_ chunk: LogTail.Chunk, only projections: Set<Int>?) throws -> [(
    slot: Int, user: String
  )] {
    func begin() throws -> ViewState {
      let views = try self.views()
      (views.folded, views.steppedFolds) = (projections, [])
      return views
    }
    var views = try begin()
    defer { (views.folded, views.steppedFolds) = (nil, nil) }
    /// A few small events can change many rows. Nobody reads private views yet, so they may be written at any point.
    func flushIfFull() throws {
      guard lock == nil, isFull else { return }
      if let damage = views.transaction.damage { throw damage }
      changedSince = changedSince ?? .now
      try makeRoom()
      views = try begin()
    }

    let foldsCore = projections?.contains(0) != false
    var erased: [(slot: Int, user: String)] = []
    for claim in chunk.claims where foldsCore {
      try views.core.claim(claim.id, from: claim.sender, at: claim.address)
    }
    for entry in chunk.entries {
      if let user = entry.indexed?.sender {
        views.transaction.prefetchRows(of: user.rawValue, for: ObjectIdentifier(type(of: entry.event)))
      }
      if let user = entry.enrolled, foldsCore { try views.core.enrol(user) }
      if let event = entry.indexed, foldsCore { try views.core.index.add(event, entry.stamp) }
      if let user = entry.erased, let slot = try views.core.slot(of: user) {
        erased.append((slot, user.rawValue))
      }
      try entry.event.fold(entry.stamp, into: views)
      if views.steppedFolds?.isEmpty == false {
        for step in exchange(&views.steppedFolds, with: []) ?? [] {
          while try step(views) { try flushIfFull() }
        }
      }
      try flushIfFull()
    }
    if let damage = views.transaction.damage { throw damage }
    return erased
  }

  // MARK: - Flushing

  /// Freezes the memtable and starts flushing it, unless the previous flush is still running. If the previous flush
  /// failed, retries that flush instead.
  func startFlush(timeout: Duration = briefTimeout) throws {
    switch flush?.outcome ?? (flush == nil ? .written : nil) {
    case nil: break
    case .superseded: throw Superseded()
    case .failed: flush?.start(on: flushThread, timeout: timeout)
    case .written:
      guard changedSince != nil else {
        // The memtable holds only cached reads, such as those of refused commands.
        if isFull { (active, open) = (MemTable(spillingInto: generation.folder), nil) }
        break
      }
      if lock != nil { try checkCanWrite() }
      let frozen = ViewFlush(
        active.seal(), of: generation, over: flush?.lastCommit ?? origin, through: mark, lock: lock)
      active = MemTable(after: active, spillingInto: generation.folder)
      (flush, open, changedSince, newEvents) = (frozen, nil, nil, 0)
      fitCapacity()
      frozen.start(on: flushThread, timeout: timeout)
    }
  }

  /// Returns once LMDB has every change.
  package func flushAll(timeout: Duration = WriterLock.timeout) throws {
    _ = flush?.wait()
    while isUnwritten {
      try startFlush(timeout: timeout)
      if case .failed(let error) = flush?.wait() { throw error }
    }
  }

  /// Makes the next commit wait for the running flush if another process is a server. That server would have to fold
  /// twice whatever is committed during the flush, which delays its callers.
  func awaitFlushIfBesideServer() {
    if let flush, flush.outcome == nil, isBesideServer() { _ = flush.wait() }
  }

  /// Starts the next flush, once the previous flush has ended.
  func makeRoom(waits: Bool = true) throws {
    let (earlier, mayGrow) = (waits ? flush?.wait() : nil, mayGrow)
    do { try startFlush() } catch is StoreError where mayGrow {}
    if case .failed(let error) = earlier, !mayGrow { throw error }
  }

  /// Shrinks the memtable as the disk fills. On a full disk, every process has to refold the unflushed changes.
  private func fitCapacity() {
    guard lock != nil, let free = generation.folder.freeSpace else { return }
    capacity = min(Self.sizeLimit, max(free / 32, 1 << 20), isBesideServer() ? Self.sizeBesideServer : .max)
  }

  /// Whether the memtable may grow past full. If shared views cannot be written, as on a full disk, changes
  /// collect in memory up to a limit.
  private var mayGrow: Bool { lock != nil && active.size < max(4 * Self.sizeLimit, 64 << 20) }
}

extension MemTable {
  /// A memtable for changes to views, which spills into a folder once it is well past full.
  convenience init(after predecessor: MemTable? = nil, spillingInto folder: Folder) {
    self.init(
      after: predecessor, spill: Spill(into: folder, past: max(5 * ViewBuffer.sizeLimit / 4, 8 << 20)))
  }
}

extension Generation {
  /// Throws if the store holds an event type or a projection that this build does not know.
  package func checkCanWrite(_ events: EventLog) throws {
    try events.checkKnowsEveryEvent()
    guard let name = foreignProjection else { return }
    throw StoreError(
      .incompatible,
      "The views hold projection \(name.quoted), which this build lacks or has in an older version. "
        + "Use a build that has it, or delete \(folder.parent.path) to go on without it.")
  }
}

/// Receives the number of events done and the total, or zeros if there is nothing to count. Throwing cancels the work.
package typealias ProgressReport = (_ done: Int, _ total: Int) throws -> Void
