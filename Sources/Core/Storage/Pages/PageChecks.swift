import TallybookCLMDB
import TallybookCoding

/// Finding damage to an environment's pages before LMDB follows them.
extension Environment {
  /// Checks what it takes to open tables and read the named ones safely, and that the file is not cut short.
  /// Its cost does not grow with the other tables.
  package func checkPages(of tables: Set<String>) throws {
    try withLastCommit { file, meta in
      let audit = PageAudit(file, at: meta)
      try audit.checkTables(where: tables.contains)
      // A sound file may end before its last pages, if they are free.
      let missing = try meta.lastPage + 1 - file.size / meta.pageSize
      guard missing > 0, try audit.checkFreePages() < missing else { return }
      try PageAudit(file, at: meta).checkTables { _ in true }
    }
  }

  /// Checks the pages that an append to any table changes.
  package func checkLastPages() throws {
    try withLastCommit { try PageAudit($0, at: $1).checkTables(.end) { _ in true } }
  }

  /// Checks every page that is in use, and the list of those that are not. Others may write meanwhile.
  package func checkAllPages() throws {
    try withLastCommit { file, meta in
      let audit = PageAudit(file, at: meta)
      try audit.checkTables { _ in true }
      try audit.checkFreePages()
    }
  }

  /// For a file that is about to be opened.
  static func checkHeader(in folder: Folder, _ durability: Durability) throws {
    let file = try File(folder.path(of: dataFile), .read)
    do { try examine(folder, durability) { _ = try MetaPage.pair(of: file) } } catch {
      // Views in another format are folded again, as damaged ones are.
      guard durability != .unflushed, let writer = try ForeignFormat.writer(of: file) else { throw error }
      throw StoreError(
        .incompatible,
        "\(file.path) was written by \(writer), and LMDB 0.9 here cannot read it. Convert it: run mdb_dump -a "
          + "with the LMDB that wrote it, and mdb_load with this one.")
    }
  }

  private func withLastCommit(_ body: (File, MetaPage) throws -> Void) throws {
    try Self.examine(folder, durability) {
      // A rebuild may have removed the folder since it was opened.
      var descriptor: Int32 = -1
      try check(mdb_env_get_fd(handle, &descriptor))
      let file = try File(folder.path(of: Self.dataFile), sharing: descriptor)
      while true {
        let reader = try RawTransaction(self, writes: false)
        defer { reader.abort() }
        let pair = Result { try MetaPage.pair(of: file) }
        // Once another commit has landed, the one after it may be overwriting the reader's page.
        guard try RawTransaction(self, writes: false).id == reader.id else { continue }
        let last = try pair.get()[reader.id & 1]
        guard last.transaction == reader.id, reader.id >= 0 else {
          throw Malformed("its last commit is not where it belongs")
        }
        return try body(file, last)
      }
    }
  }

  private static func examine(_ folder: Folder, _ durability: Durability, _ body: () throws -> Void)
    throws
  {
    do { try body() } catch let fault as Malformed {
      throw durability.damage(in: folder, fault.description)
    }
  }
}
