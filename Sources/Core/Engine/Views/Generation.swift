import TallybookLog

/// One complete set of views: an LMDB environment in a folder of its own.
final class Generation: Sendable {
  /// Names the boot whose writes may not have reached the disk. It is outside LMDB, whose pages are in doubt.
  private static let bootMark = "unflushed"
  /// The mark gets its last character once the rest is on the disk, so that one whose flush failed or was never
  /// reached is not relied on.
  private static let wholeMark = Platform.bootID + "\n"

  let environment: Environment
  /// The version of each projection that it was made with.
  let versions: [String: Int]
  /// The catalog's projections that it lacks or has in an older version. Their tables cannot be used.
  let stale: Set<Int>
  /// A projection in it that this build lacks, or has in an older version, and so cannot keep up.
  let foreignProjection: String?
  let tables: [TableID]
  private let meta: TableID
  private let catalog: Catalog

  var folder: Folder { environment.folder }

  /// Makes the folder for views that are about to be written.
  static func prepare(_ folder: Folder) throws {
    try folder.create()
    try writeMark(in: folder)
  }

  private static func writeMark(in folder: Folder) throws {
    try folder.write(Platform.bootID, to: bootMark)
    try File(folder.path(of: bootMark), .update).write(Array(wholeMark.utf8), at: 0)
  }

  /// Makes empty views in a new folder.
  static func create(in folder: Folder, storeID: String, catalog: Catalog) throws -> Generation {
    try prepare(folder)
    let environment = try Environment(folder, .unflushed, create: true)
    let tables = try environment.tables(["meta"] + catalog.tables.map(\.name), create: true)
    try environment.write { transaction in
      var meta = Table<String, Blob>(tables[0], in: transaction)
      let versions = Dictionary(uniqueKeysWithValues: catalog.projections.map { ($0.name, $0.version) })
      try meta.put(Blob(storeID.cbor), at: "store")
      try meta.put(Blob(versions.cbor), at: "projections")
      try meta.put(Blob(LogMark().cbor), at: "mark")
    }
    return try Generation(in: folder, storeID: storeID, catalog: catalog)
  }

  /// Opens views. Throws an error of kind `damaged` if they cannot be trusted.
  init(in folder: Folder, storeID: String, catalog: Catalog) throws {
    // An unfinished mark is one that is being written, before any change to the views.
    if let mark = folder.text(of: Self.bootMark), !Self.wholeMark.hasPrefix(mark) {
      throw StoreError(.damaged, "\(folder.path) was not flushed before the machine restarted.")
    }
    let environment = try Environment(folder, .unflushed)
    try environment.checkPages(of: ["meta"])
    let meta = try environment.tables(["meta"])[0]
    let (owner, versions, mark) = try environment.read { transaction in
      let meta = Table<String, Blob>(meta, in: transaction)
      return try (
        meta.bytes(at: "store").flatMap { try? String(cbor: $0) },
        meta.bytes(at: "projections").flatMap { try? [String: Int](cbor: $0) },
        meta.bytes(at: "mark").flatMap { try? LogMark(cbor: $0) }
      )
    }
    guard owner == storeID, let versions, mark != nil else {
      throw StoreError(.damaged, "\(folder.path) is not this store's.")
    }

    var tables = [TableID](repeating: .placeholder, count: catalog.tables.count)
    let stale = catalog.allProjections.filter {
      versions[catalog.projections[$0].name] != catalog.projections[$0].version
        || versions[Roster.name] != Roster.version
    }
    let current = catalog.allProjections.subtracting(stale).sorted().flatMap {
      catalog.projections[$0].tables
    }
    for (index, table) in zip(current, try environment.tables(current.map { catalog.tables[$0].name })) {
      tables[index] = table
    }
    self.stale = stale
    foreignProjection = versions.keys.sorted().first { name in
      !catalog.projections.contains { $0.name == name && $0.version >= versions[name] ?? 0 }
    }
    self.environment = environment
    self.versions = versions
    self.tables = tables
    self.meta = meta
    self.catalog = catalog
  }

  func read<Result>(_ body: (ViewState) throws -> Result) throws -> Result {
    try environment.read { try body(state($0)) }
  }

  func draft<Result>(over rows: PendingRows = PendingRows(), _ body: (ViewState) throws -> Result) throws
    -> Result
  {
    try environment.draft(over: rows) { try body(state($0)) }
  }

  /// Live views must be marked as unflushed first, under the writer lock.
  func write<Result>(over rows: PendingRows = PendingRows(), _ body: (ViewState) throws -> Result) throws
    -> Result
  {
    try environment.write(over: rows) { try body(state($0)) }
  }

  func markUnflushed() throws {
    if folder[Self.bootMark].size < Self.wholeMark.utf8.count { try Self.writeMark(in: folder) }
  }

  var isFlushed: Bool { !folder.contains(Self.bootMark) }

  /// Makes views that have been flushed good for the next boot. Nobody may be writing them.
  func markFlushed() throws { try folder[Self.bootMark].remove() }

  private func state(_ transaction: Transaction) -> ViewState {
    ViewState(transaction, catalog: catalog, tables: tables, meta: meta)
  }
}
