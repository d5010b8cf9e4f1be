import Foundation
import Synchronization
import TallybookCLMDB
import TallybookCoding

/// An LMDB environment: a folder of tables that change in transactions.
///
/// Sendable because LMDB's handle is thread-safe, and a transaction is used by one thread at a time.
package final class Environment: @unchecked Sendable {
  package enum Durability {
    /// A commit returns once it is on the disk.
    case flushed
    /// A commit survives the process, but not the machine.
    case unflushed
    /// There are no commits: it is a backup, which may lie where nothing can be written.
    case readOnly

    /// The error for a damaged file. Only views are unflushed, and they can be rebuilt instead of restored.
    func damage(in folder: Folder, _ what: String) -> StoreError {
      let advice = self == .unflushed ? "Run 'tally rebuild'." : "Restore a backup."
      return StoreError(.damaged, "\(folder.path(of: dataFile)) is damaged: \(what). \(advice)")
    }
  }

  package static let dataFile = "data.mdb"
  package static let lockFile = "lock.mdb"

  private static let roomStep = 1 << 20
  private static let readerLimit: UInt32 = 1024

  package let folder: Folder
  let durability: Durability
  let handle: OpaquePointer
  let pageSize: Int
  private let identity: Identity
  private let failed = Atomic(false)
  private let damaged = Atomic(false)

  /// Whether a commit has failed or LMDB has given up. Its owner should then drop it, and open the folder again.
  package var hasFailed: Bool { failed.load(ordering: .relaxed) }

  /// Whether any transaction has met damage.
  package var isDamaged: Bool { damaged.load(ordering: .relaxed) }

  /// The number of the last commit, by any process. It takes no transaction, and may count one that is under way.
  package var lastCommit: Int {
    var info = MDB_envinfo()
    mdb_env_info(handle, &info)
    return info.me_last_txnid
  }

  /// Opens the environment in `folder`. It must hold one already, unless `create` is set.
  package init(_ folder: Folder, _ durability: Durability, create: Bool = false) throws {
    try Library.checkVersion()
    if create { try folder.create() }
    // LMDB would take a missing or empty file for a new environment.
    guard create || folder[Self.dataFile].size > 0 else {
      throw durability.damage(in: folder, "it is missing or empty")
    }
    if !create { try Self.checkHeader(in: folder, durability) }
    var status = stat()
    try system("open \(folder.path)") { stat(folder.path, &status) }
    let identity = Identity(device: UInt64(status.st_dev), inode: UInt64(status.st_ino))
    self.folder = folder
    self.durability = durability
    self.identity = identity
    handle = try Self.opened.withLock { opened in
      var shared = try opened[identity] ?? Shared(folder, durability)
      shared.users += 1
      opened[identity] = shared
      return shared
    }.handle
    var sizes = MDB_stat()
    mdb_env_stat(handle, &sizes)
    pageSize = Int(sizes.ms_psize)
  }

  deinit {
    Self.opened.withLock { opened in
      opened[identity]?.users -= 1
      guard opened[identity]?.users == 0 else { return }
      opened.removeValue(forKey: identity)?.close()
    }
  }

  /// The tables of these names. They must exist, unless `create` is set.
  /// The rows of `checked` tables lie in blocks with checksums, so a table must always be opened in the same way.
  package func tables(_ names: [String], create: Bool = false, checked: Bool = false) throws -> [TableID] {
    // LMDB lets only one transaction at a time open tables.
    try Self.opened.withLock { _ in
      let transaction = try RawTransaction(self, writes: create)
      let tables = try names.map { try transaction.open(table: $0, create: create, checked: checked) }
      try transaction.commit()
      return tables
    }
  }

  /// Begins to read one unchanging state, whose pages cannot be used again until the transaction ends.
  /// With a memtable it is a draft: it can make changes, which stay there.
  package func begin(changing changes: MemTable? = nil) throws -> Transaction {
    Transaction(try RawTransaction(self, writes: false), changing: changes)
  }

  /// Runs `body` on one unchanging state.
  package func read<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
    let transaction = try begin()
    defer { transaction.end() }
    return try body(transaction)
  }

  /// Runs `body`, and commits its changes unless it throws.
  package func write<Result>(_ body: (Transaction) throws -> Result) throws -> Result {
    let changes = MemTable()
    let transaction = Transaction(try RawTransaction(self, writes: true), changing: changes)
    defer { transaction.end() }
    let result = try body(transaction)
    try transaction.apply(changes)
    do { try transaction.raw.commit() } catch {
      // LMDB gives up after a failed write of its header, but says so only at the next transaction. Finding out now
      // sets `hasFailed`, so that the environment is opened again before any request fails.
      try? begin().end()
      throw error
    }
    return result
  }

  /// Writes a memtable in many small commits, which is faster than a single commit and bounds LMDB's dirty pages. Use
  /// it only where nobody reads the intermediate states.
  package func writeInParts(_ changes: MemTable) throws {
    for removed in changes.removedRanges.all {
      let raw = try RawTransaction(self, writes: true)
      try raw.remove(removed.range, from: removed.table)
      try raw.commit()
    }
    try changes.forEachSortedPart(ofAtMost: 8192) { table, rows in
      let raw = try RawTransaction(self, writes: true)
      try raw.apply(rows, to: table)
      try raw.commit()
    }
  }

  /// Copies a table from another environment into an empty table. Deleted bytes are not copied, and damage throws.
  package func copy(_ table: TableID, of source: Transaction, to destination: TableID) throws {
    let cursor = try source.raw.cursor(table)
    defer { cursor.close() }
    var (next, count) = (try cursor.first(from: Bytes(start: nil, count: 0)), 0)
    while next != nil {
      let raw = try RawTransaction(self, writes: true)
      var size = 0
      // LMDB keeps a transaction's pages in memory, so a large table goes in several.
      while size < 32 << 20, let (key, value) = next {
        try raw.append(value, to: destination, at: key)
        (count, size) = (count + 1, size + key.count + value.count + 16)
        next = try cursor.step(descending: false)
      }
      try raw.commit()
    }
    guard try count == source.raw.count(of: table) else { throw source.raw.damaged("a table has lost rows") }
  }

  /// Preallocates zeros past the last page for a small commit of about `size` bytes. Call it in a write transaction.
  ///
  /// A flush that has made the file longer must also write the file system's journal, and takes over twice as long.
  package func makeRoom(for size: Int) {
    var (info, descriptor) = (MDB_envinfo(), mdb_filehandle_t())
    guard size < Self.roomStep / 8, mdb_env_info(handle, &info) == 0, mdb_env_get_fd(handle, &descriptor) == 0
    else { return }
    // Not `fstat`: once a file's times have been looked at, Linux updates them at its next write, which slows a commit.
    let (used, length) = ((info.me_last_pgno + 1) * pageSize, Int(lseek(descriptor, 0, SEEK_END)))
    guard used > Self.roomStep, (0..<used + 2 * size + 16 * pageSize).contains(length) else {
      return
    }
    // Where it fails, the commit makes the file longer itself, or says why it cannot.
    _ = pwrite(
      descriptor, [UInt8](repeating: 0, count: Self.roomStep), Self.roomStep, off_t(max(used, length)))
  }

  /// Returns once every commit is on the disk.
  package func flush() throws {
    try check(mdb_env_sync(handle, 1))
    try check(flushDrive())
  }

  /// On macOS, what LMDB has flushed may still lie in the drive's cache. Gives a code as LMDB does.
  func flushDrive() -> Int32 {
    var descriptor = mdb_filehandle_t()
    mdb_env_get_fd(handle, &descriptor)
    return Platform.flushDrive(descriptor) == 0 ? MDB_SUCCESS : errno
  }

  /// Frees the slots of readers that were killed, which would keep old pages from being used again.
  package func clearDeadReaders() { mdb_reader_check(handle, nil) }

  /// Lets readers see a commit whose process died between writing and announcing it. Only a writer finds one.
  package func revealLastCommit() throws { try RawTransaction(self, writes: true).abort() }

  func check(_ code: Int32, isCommit: Bool = false) throws {
    guard code != MDB_SUCCESS else { return }
    // In an unflushed environment, a failed commit either changes nothing or makes later calls return MDB_PANIC.
    if isCommit && durability == .flushed || [MDB_PANIC, MDB_MAP_FULL, MDB_MAP_RESIZED].contains(code) {
      failed.store(true, ordering: .relaxed)
    }
    let error = Self.failure(code, in: folder, durability)
    if error.kind == .damaged { damaged.store(true, ordering: .relaxed) }
    throw error
  }

  package func noteDamage(_ what: String) -> StoreError {
    damaged.store(true, ordering: .relaxed)
    return durability.damage(in: folder, what)
  }

  // MARK: - One handle for each environment

  private struct Identity: Hashable {
    let device: UInt64
    let inode: UInt64
  }

  /// Sendable because `opened` guards it.
  private struct Shared: @unchecked Sendable {
    let handle: OpaquePointer
    /// Holds the folder open, so that its inode is not reused while it is a key in `opened`.
    let pin: File
    var users = 0

    init(_ folder: Folder, _ durability: Durability) throws {
      pin = try File(folder.path, .read)
      handle = try Self.inTurn(pin) { try Environment.open(folder, durability) }
    }

    func close() { Self.inTurn(pin) { mdb_env_close(handle) } }

    /// Processes take turns to open and close. Otherwise LMDB 0.9.27 to 0.9.31 may destroy the mutexes that another
    /// is about to use. A backup may lie where nothing can be locked, and goes without.
    private static func inTurn<Result>(_ folder: File, _ body: () throws -> Result) rethrows -> Result {
      try? folder.lock()
      defer { folder.unlock() }
      return try body()
    }
  }

  /// Opening an environment twice in one process would break its locks.
  private static let opened = Mutex<[Identity: Shared]>([:])

  private static func open(_ folder: Folder, _ durability: Durability) throws -> OpaquePointer {
    var flags = MDB_NOTLS | (durability == .unflushed ? MDB_NOSYNC : 0)
    if durability == .readOnly, access(folder.path(of: dataFile), W_OK) != 0 {
      flags |= MDB_RDONLY | MDB_NOLOCK
    }
    // Each transaction clears memory for so many tables, and the log has few.
    let tables = durability == .unflushed ? MDB_dbi(TableID.capacity) : 16
    var code = ENOMEM
    // A map that finds no room is ENOMEM, or under valgrind EINVAL.
    for size in try MapSize.candidates(for: folder, isNew: !folder.contains(dataFile))
    where code == ENOMEM || code == EINVAL {
      var handle: OpaquePointer?
      guard mdb_env_create(&handle) == MDB_SUCCESS, let handle else { break }
      var isOpen = false
      defer { if !isOpen { mdb_env_close(handle) } }
      // These fail only on a handle that is open.
      mdb_env_set_mapsize(handle, size)
      mdb_env_set_maxdbs(handle, tables)
      mdb_env_set_maxreaders(handle, readerLimit)
      Library.setReaderID(of: handle, readers: readerLimit, tables: tables)
      code = try Owner.creating(folder.path(of: lockFile)) {
        mdb_env_open(handle, folder.path, UInt32(flags), 0o600)
      }
      guard code == MDB_SUCCESS else { continue }
      // LMDB leaves this one descriptor open across `exec`, where a child of the host could write to it.
      var descriptor = mdb_filehandle_t()
      if mdb_env_get_fd(handle, &descriptor) == 0 { _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC) }
      mdb_reader_check(handle, nil)
      // Clear `errno`, or a later crash would be blamed on a stale ENOMEM.
      (isOpen, errno) = (true, 0)
      return handle
    }
    throw failure(code, in: folder, durability)
  }

  private static func failure(_ code: Int32, in folder: Folder, _ durability: Durability) -> StoreError {
    let cause = String(cString: mdb_strerror(code))
    return switch code {
    case MDB_CORRUPTED, MDB_INVALID, MDB_PAGE_NOTFOUND, MDB_INCOMPATIBLE, MDB_NOTFOUND,
      MDB_CURSOR_FULL, MDB_PAGE_FULL, MDB_KEYEXIST:
      durability.damage(in: folder, "LMDB reports '\(cause)'")
    // The data file's version has been checked by now, so this is the lock file's.
    case MDB_VERSION_MISMATCH:
      StoreError(
        .incompatible, "A program with another build of LMDB has \(folder.path) open. End it, and try again.")
    case MDB_MAP_FULL, MDB_MAP_RESIZED:
      StoreError(
        .unavailable,
        "\(folder.path) has outgrown its memory map, and gets a larger one. Try again"
          + (MemoryLimit.addressSpace.map { "; if this stays, raise \($0)." } ?? "."))
    case MDB_PANIC:
      StoreError(
        .unavailable, "A write to \(folder.path) has failed. Try again; if this stays, restart the process.")
    case 1...: StoreError(cannot: "use \(folder.path)", code: code)
    default: StoreError(.unavailable, "Cannot use \(folder.path): \(cause).")
    }
  }
}
