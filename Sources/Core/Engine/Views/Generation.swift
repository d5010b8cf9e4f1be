import TallybookLog

/// One complete set of views: an LMDB environment in a folder of its own.
package final class Generation: Sendable {
  package let environment: Environment
  /// The version of each projection when these views were created.
  package let versions: [String: Int]
  /// The layouts of an embedder's projections when these views were created.
  let layouts: [String: String]
  /// The catalog's projections that are missing here, or differ in version or layout. Their tables cannot be used.
  package let stale: Set<Int>
  /// A stored projection that this build cannot update, because the build lacks the projection or has an
  /// older version of it.
  let foreignProjection: String?
  let tables: [TableID]
  /// The table whose one row says how far the log is folded. Nil in views of an older layout.
  private let markTable: TableID?
  private let catalog: Catalog
  let readers = ReaderPool()
  /// A shared lock that tells other processes that the views can be trusted.
  private let voucher: File

  package var folder: Folder { environment.folder }

  /// Makes the folder for views that are about to be written.
  static func prepare(_ folder: Folder) throws {
    try folder.create()
    try UnflushedMark(folder: folder).set()
  }

  /// Makes empty views in a new folder.
  package static func create(in folder: Folder, storeID: String, catalog: Catalog) throws -> Generation {
    try prepare(folder)
    let environment = try Environment(folder, .unflushed, create: true)
    let meta = try environment.tables(["meta"], create: true)[0]
    let tables = try environment.tables(["mark"] + catalog.tables.map(\.name), create: true, checked: true)
    try environment.write { transaction in
      var meta = Table<String, Blob>(meta, in: transaction)
      let versions = Dictionary(uniqueKeysWithValues: catalog.projections.map { ($0.name, $0.version) })
      try meta.put(Blob(storeID.cbor), at: "store")
      try meta.put(Blob(versions.cbor), at: "projections")
      try meta.put(Blob(catalog.layouts.cbor), at: "layouts")
      var mark = Table<Int, LogMark>(tables[0], in: transaction)
      try mark.put(LogMark(), at: 0)
    }
    return try Generation(in: folder, storeID: storeID, catalog: catalog)
  }

  /// Opens views. Throws an error of kind `damaged` if they cannot be trusted.
  init(in folder: Folder, storeID: String, catalog: Catalog) throws {
    voucher = try UnflushedMark(folder: folder).vouch()
    let environment = try Environment(folder, .unflushed)
    try environment.checkPages(of: ["meta", "mark"])
    let meta = try environment.tables(["meta"])[0]
    let (owner, versions, layouts) = try environment.read { transaction in
      let meta = Table<String, Blob>(meta, in: transaction)
      return try (
        meta.bytes(at: "store").flatMap { try? String(cbor: $0) },
        meta.bytes(at: "projections").flatMap { try? [String: Int](cbor: $0) },
        meta.bytes(at: "layouts").flatMap { try? [String: String](cbor: $0) } ?? [:]
      )
    }
    guard owner == storeID, let versions else {
      throw StoreError(.damaged, "\(folder.path) is not this store's.")
    }

    var tables = [TableID](repeating: .placeholder, count: catalog.tables.count)
    let stale = catalog.allProjections.filter {
      versions[catalog.projections[$0].name] != catalog.projections[$0].version
        || layouts[catalog.projections[$0].name] != catalog.projections[$0].layout
        || versions[CoreProjection.name] != CoreProjection.version
    }
    let current = catalog.allProjections.subtracting(stale).sorted().flatMap {
      catalog.projections[$0].tables
    }
    for (index, table) in zip(
      current, try environment.tables(current.map { catalog.tables[$0].name }, checked: true))
    {
      tables[index] = table
    }
    self.stale = stale
    foreignProjection = versions.keys.sorted().first { name in
      !catalog.projections.contains { $0.name == name && $0.version >= versions[name] ?? 0 }
    }
    self.environment = environment
    self.versions = versions
    self.layouts = layouts
    self.tables = tables
    markTable =
      versions[CoreProjection.name] == CoreProjection.version
      ? try environment.tables(["mark"], checked: true)[0] : nil
    self.catalog = catalog
  }

  /// False once the environment has failed or is known to be damaged.
  var isSound: Bool { !environment.hasFailed && !environment.isDamaged }

  /// How much of the log is folded into the flushed views.
  package var mark: LogMark {
    get throws { try environment.read(mark(in:)) }
  }

  func mark(in transaction: Transaction) throws -> LogMark {
    guard let markTable else { return LogMark() }
    guard let mark = try Table<Int, LogMark>(markTable, in: transaction)[0] else {
      throw environment.noteDamage("its mark is missing")
    }
    return mark
  }

  func setMark(_ mark: LogMark, in transaction: Transaction) throws {
    var table = Table<Int, LogMark>(markTable ?? .placeholder, in: transaction)
    try table.put(mark, at: 0)
  }

  /// Begins a read of the flushed views. Given a memtable, it also accepts writes, which stay in that memtable.
  package func begin(changing changes: MemTable? = nil) throws -> ViewState {
    ViewState(try environment.begin(changing: changes), catalog: catalog, tables: tables)
  }

  /// Call this before writing the views, while holding the views lock.
  func markUnflushed() throws { try UnflushedMark(folder: folder).set() }

  var isFlushed: Bool { !UnflushedMark(folder: folder).exists }

  /// Marks flushed views as safe to use after a reboot. Nobody may be writing them.
  func markFlushed() throws { try UnflushedMark(folder: folder).remove() }
}

extension LogMark: TableValue {}
