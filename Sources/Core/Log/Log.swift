import Synchronization
import TallybookCoding
import TallybookStorage

/// The durable, append-only record of everything that happened.
package final class Log: Sendable {
  /// The version of the store's format that this build reads and writes.
  package static let format = 1

  /// The tables of the environment, in the order of `Tables.names`.
  struct Tables {
    static let names = ["meta", "events", "receipts", "tree"]

    let ids: [TableID]

    var meta: TableID { ids[0] }
    var events: TableID { ids[1] }
    var receipts: TableID { ids[2] }
    var tree: TableID { ids[3] }
  }

  private final class OpenEnvironment: Sendable {
    let environment: Environment
    let tables: Tables
    private let isEndChecked = Atomic(false)

    init(_ folder: Folder, _ durability: Environment.Durability) throws {
      environment = try Environment(folder, durability)
      try environment.checkPages(of: ["meta"])
      // Every later format keeps these tables and the `format` entry, so that this build can refuse it clearly.
      tables = Tables(ids: try environment.tables(Tables.names))
    }

    func read<Result>(_ body: (LogState) throws -> Result) throws -> Result {
      try environment.read { try body(LogState($0, tables, folder: environment.folder)) }
    }

    func write<Result>(_ body: (inout LogState) throws -> Result) throws -> Result {
      // On a damaged page, LMDB may put a new record over an old one. One check is enough, since later appends
      // change only these pages and newer ones.
      if !isEndChecked.load(ordering: .relaxed) { try environment.checkLastPages() }
      isEndChecked.store(true, ordering: .relaxed)
      // LMDB rolls back the header of a failed commit, but does not flush the rollback.
      defer { if environment.hasFailed { try? environment.flush() } }
      return try environment.write { transaction in
        var log = LogState(transaction, tables, folder: environment.folder)
        return try body(&log)
      }
    }
  }

  package let storeID: String
  let witness: LogWitness
  private let folder: Folder
  private let durability: Environment.Durability
  private let opening: Mutex<OpenEnvironment?>
  /// Caches the event types that the log is known to list. Reading the list would take a third of a small
  /// commit's CPU time.
  private let listedTypes = Mutex<[String: Int]>([:])

  package static func create(in folder: Folder, storeID: String) throws {
    Sodium.prepare()
    let environment = try Environment(folder, .flushed, create: true)
    let tables = Tables(ids: try environment.tables(Tables.names, create: true))
    try environment.write { transaction in
      var log = LogState(transaction, tables, folder: folder)
      try log.setMeta("format", to: format)
      try log.setMeta("store", to: storeID)
      try log.setMeta("head", to: LogHead())
      try log.setMeta("types", to: [String: Int]())
    }
    try LogWitness(in: folder).note(LogHead().length, flushing: true)
    try folder.flush()
  }

  package init(in folder: Folder, readOnly: Bool = false) throws {
    Sodium.prepare()
    let witness = LogWitness(in: folder, readOnly: readOnly)
    // The witness is read before the head, so that concurrent commits cannot put it ahead of the head.
    let witnessed = witness.length
    durability = readOnly ? .readOnly : .flushed
    let opening = try OpenEnvironment(folder, durability)
    storeID = try opening.read { log in
      let format: Int = try log.meta("format")
      guard format == Self.format else {
        throw StoreError(
          .incompatible,
          "The store has format \(format), and this build knows format \(Self.format). Use a newer build.")
      }
      if let witnessed, case let length = try log.head.length, !witnessed.isWithin(length) {
        throw StoreError(
          .damaged,
          "\(folder.path) has lost commands: it ends at position \(length.position) and receipt \(length.receipts), "
            + "and had reached \(witnessed.position) and \(witnessed.receipts). Restore a backup, or delete "
            + "\(witness.path) to go on without them.")
      }
      return try log.meta("store")
    }
    self.witness = witness
    self.folder = folder
    self.opening = Mutex(opening)
  }

  package func read<Result>(_ body: (LogState) throws -> Result) throws -> Result { try opened().read(body) }

  /// Changes with every commit, by any process. It is far cheaper to read than the head.
  package var lastCommit: Int {
    get throws { try opened().environment.lastCommit }
  }

  /// The head, for the holder of the writer lock. It guarantees that the head is on the disk, and that no
  /// later commit is hidden.
  ///
  /// A writer that died or failed may have broken either guarantee. The next writer could then reuse a committed
  /// command's key slot, or acknowledge a retry before the original is durable.
  package func settledHead() throws -> LogHead {
    let opening = try opened()
    try opening.environment.revealLastCommit()
    opening.environment.clearDeadReaders()
    let head = try opening.read { try $0.head }
    guard witness.length != head.length else { return head }
    // Rewrite the head. Another flush is not enough, since the kernel forgets a write that has failed.
    try opening.write { try $0.setMeta("head", to: head) }
    try? witness.note(head.length)
    return head
  }

  /// Appends the batch, whole or not at all, and returns once it is on the disk.
  ///
  /// `confirm` receives the new head before the commit, and may throw to leave the log unchanged.
  package func append(_ batch: LogBatch, after base: LogHead, confirm: (LogHead) throws -> Void = { _ in })
    throws -> LogHead
  {
    precondition(base.length == batch.base.length, "Positions have no gaps.")
    let (opening, types) = (try opened(), batch.types)
    let areListed = listedTypes.withLock { listed in types.allSatisfy { listed[$0] ?? .min >= $1 } }
    let head = try opening.write { log in
      opening.environment.makeRoom(for: batch.size)
      guard try log.head.mark == base.mark else {
        throw StoreError(.unavailable, "Another writer went past the store's lock. Nothing was written.")
      }
      let head = try log.append(batch, after: base)
      if !areListed { try log.list(types) }
      try confirm(head)
      return head
    }
    if !areListed { listedTypes.withLock { $0.merge(types, uniquingKeysWith: max) } }
    try? witness.note(head.length)
    return head
  }

  /// Checks the structure of LMDB's pages, which no record's checksum covers.
  package func checkPages() throws { try opened().environment.checkAllPages() }

  /// Like `checkPages`, but skips the list of free pages, which a copy does not need.
  package func checkPagesInUse() throws { try opened().environment.checkPages(of: Set(Tables.names)) }

  /// The open environment, which is reopened first if a commit has failed.
  private func opened() throws -> OpenEnvironment {
    try opening.withLock { opening in
      if opening?.environment.hasFailed == true { opening = nil }
      let current = try opening ?? OpenEnvironment(folder, durability)
      opening = current
      return current
    }
  }
}
