import TallybookStorage

/// Bringing an earlier copy of the log up to date.
extension Log {
  /// A commit of the copy ends with the first command that takes it to this many bytes.
  private static let commitSize = 16 << 20

  /// Whether this log equals or extends `other`.
  package func continues(_ other: Log) throws -> Bool {
    let end = try other.read { try $0.head.mark }
    return try read { log in
      let head = try log.head.mark
      guard storeID == other.storeID, end.position <= head.position, end.receipts <= head.receipts,
        try log.root(at: end.position) == end.root
      else { return false }
      let last = RecordAddress.receipt(end.receipts)
      return try end.receipts == 0 || log.leaf(last) == other.read { try $0.leaf(last) }
    }
  }

  /// Appends the records up to `head` that an earlier copy of this log lacks. Records are checked and copied byte for
  /// byte, and each commit ends at a valid cut, so the copy is always consistent.
  ///
  /// - Parameters:
  ///   - copy: The log to append to. Nobody else may write it.
  ///   - head: A head that this log has had.
  ///   - visit: Called with each new event.
  ///   - willCommit: Called before each commit, with the commit's end.
  /// - Throws: A `StoreError`, or what the closures throw.
  package func extend(
    _ copy: Log, to head: LogHead, visit: (LogRecord) throws -> Void,
    willCommit: (_ position: Int) throws -> Void
  ) throws {
    var reached = try copy.settledHead()
    while !head.length.isWithin(reached.length) {
      let batch = LogBatch(after: reached)
      let root = try read { log in
        var frontier = reached.frontier
        try log.verify(after: &frontier, through: head.position) { record in
          try visit(record)
          batch.add(record)
          return try batch.size < Self.commitSize || record.receipt == nil
            || log.cut(atOrBefore: record.position) != record.position
        }
        let receipts =
          batch.position == head.position ? head.mark.receipts : try log.receiptCount(atCut: batch.position)
        while batch.receiptCount < receipts { batch.add(try log.record(.receipt(batch.receiptCount + 1))) }
        return try log.root(at: batch.position)
      }
      try willCommit(batch.position)
      reached = try copy.append(batch, after: reached) { end in
        guard end.mark.root == root, end.length != head.length || end.receiptChain == head.receiptChain else {
          throw StoreError(
            .damaged,
            "The records up to position \(end.position) do not lead from the backup's hashes to the store's. "
              + "Run 'tally audit verify' on both.")
        }
      }
    }
  }
}
