extension Environment {
  /// The size of the pages that a commit has replaced. Ask right after the commit, since LMDB forgets those pages
  /// once it has used them again.
  package func bytesReplaced(by commit: Int) throws -> Int {
    try read { transaction in
      // LMDB's table 0 maps a commit's number to a count of pages, followed by the pages' numbers.
      let cursor = try transaction.raw.cursor(TableID(handle: 0))
      defer { cursor.close() }
      let pages = try withUnsafeBytes(of: commit) { try cursor.value(at: $0)?.integer(Int64.self, at: 0) }
      return (pages ?? 0) * pageSize
    }
  }
}
