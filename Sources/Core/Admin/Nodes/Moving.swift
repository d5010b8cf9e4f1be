import TallybookLog

/// Turning an embedded store into the first node of a shared book.
extension Store {
  /// The log is sent to the database in commits of about this many bytes.
  private static let changeSetSize = 1 << 20

  /// Creates a shared book from this store's log, keys and cursors, and makes this store a node of that book.
  /// Writers wait meanwhile, and processes that opened the store earlier are refused afterwards. An
  /// interrupted move can be run again.
  ///
  /// - Returns: The end of the log at the time of the move.
  package func move(
    to address: BookAddress, through driver: any SharedLog.Type, progress: ProgressReport? = nil
  )
    throws -> Checkpoint
  {
    try folder.checkIsNoBackup()
    try driver.check(address)
    if let node, node.address != address {
      throw Refusal.conflict(
        "already_a_node",
        "\(folder.path) is a node of \(node.address) already. To go elsewhere, restore a backup of it, and move that."
      )
    }
    try audit.verifyLogAndKeys(progress: progress)
    try views.catchUp(progress: progress)
    return try locks.writer().holding(timeout: .seconds(60)) {
      if node == nil { try folder.checkHasNotMoved() }
      let head = try log.settledHead()
      // Catching up completes any pending erasure, so that no erased user's key is sent.
      try views.catchUp()
      try views.directory.linked()?.checkCanWrite(events)
      let metadata = BookMetadata(
        storeID: log.storeID, erasures: folder.text(of: Self.inheritedErasuresFile) ?? "")
      let cursors = try cursors.readFile().mapValues(\.cbor)
      let session = driver.init(address, storeID: nil)
      let isNew = try session.create(metadata, cursors: cursors) { append in
        try changeSets(through: head, progress: progress, append)
        // This precedes creating the book, so that the store and the book can never accept writes independently.
        try address.write(to: folder)
      }
      guard try isNew || (node != nil && session.metadata()?.storeID == log.storeID) else {
        throw StoreError(.exists, "The \(address) exists already, and is left as it is. Choose another name.")
      }
      try sharePictures(on: driver.init(address, storeID: log.storeID))
      try folder[CursorStore.name].remove()
      return Checkpoint(position: head.position, root: head.mark.root, storeID: log.storeID)
    }
  }

  /// Cuts the log into commits of whole commands, in the order in which they were written.
  private func changeSets(
    through head: LogHead, progress: ProgressReport?, _ send: (SharedCommit) throws -> Void
  )
    throws
  {
    var (sent, frontier, enrolled) = (SharedHead.empty, MerkleFrontier(), 0)
    while sent.length < SharedHead(head).length {
      let batch = LogBatch(after: LogHead(pretending: sent.mark))
      var (chain, newcomers) = (sent.receiptChain, 0)
      try log.read { log in
        /// Adds the receipts that come before the next event. Returns whether there is room for more.
        func addReceipts() throws -> Bool {
          while batch.size < Self.changeSetSize, batch.receiptCount < head.mark.receipts,
            case let next = RecordAddress.receipt(batch.receiptCount + 1),
            case let record = try log.record(next),
            record.position <= batch.position
          {
            chain = .node(chain, try log.leaf(next))
            batch.add(record)
          }
          return batch.size < Self.changeSetSize
        }
        guard try addReceipts() else { return }
        try log.verify(after: &frontier, through: head.position) { record in
          batch.add(record)
          if let event = record.event,
            catalog.event(named: event.type, version: event.version)?.enrolled != nil
          {
            newcomers += 1
          }
          return try record.receipt == nil || addReceipts()
        }
        if batch.isEmpty { throw log.damage(at: "its receipts", "one lies past the last event") }
      }
      let end = SharedHead(
        LogMark(position: batch.position, root: frontier.root, receipts: batch.receiptCount),
        receiptChain: chain)
      let keys = try keys.contents(of: enrolled + 1..<enrolled + newcomers + 1)
      try send(SharedCommit(start: sent.length, end: end, records: batch.changeSet, keys: keys))
      (sent, enrolled) = (end, enrolled + newcomers)
      try progress?(batch.position, head.position)
    }
  }
}
