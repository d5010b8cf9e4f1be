import TallybookCoding
import TallybookStorage

/// Walks over the whole log. They read in slices, since one long transaction would make the file grow.
extension Log {
  private static let sliceLength = 1 << 16

  /// Checks every record, the bounds of each command, the tree and the head, and calls `visit` with each
  /// event.
  @discardableResult
  package func verifyAll(progress: ((Int, Int) throws -> Void)?, _ visit: (LogRecord) throws -> Void) throws
    -> LogHead
  {
    try checkPages()
    let (head, types) = try read { log in
      let head = try log.head
      if let stray = try log.stray(past: head.mark) {
        throw log.damage(at: stray, "the record lies past the log's head")
      }
      return (head, try log.types)
    }
    var frontier = MerkleFrontier()
    var commandStart = 1
    var recordedAt = LogHead().recordedAt
    var (previous, firstSetback): (Timestamp?, Int?) = (nil, nil)
    while frontier.size < head.position {
      try read { log in
        try log.verify(
          after: &frontier, through: min(frontier.size + Self.sliceLength, head.position), onAllCores: true
        ) {
          record in
          let place = RecordAddress.event(record.position)
          guard let event = record.event, types[event.type] ?? 0 >= event.version else {
            throw log.damage(at: place, "its type is not in the log's list")
          }
          if let receipt = record.receipt {
            guard record.position - receipt.events + 1 == commandStart else {
              throw log.damage(at: place, "its command is not whole")
            }
            commandStart = record.position + 1
          }
          if let previous, record.recordedAt < previous { firstSetback = firstSetback ?? record.position }
          (previous, recordedAt) = (record.recordedAt, max(recordedAt, record.recordedAt))
          try visit(record)
          return true
        }
      }
      try progress?(frontier.size, head.position)
    }

    let latest = try max(recordedAt, verifyReceipts(of: head))
    try read { log in
      guard frontier == head.frontier, frontier.root == head.mark.root, commandStart == head.position + 1,
        latest == head.recordedAt, firstSetback == head.firstSetback
      else {
        throw log.damage(
          at: RecordAddress.event(head.position), "the records do not end as the log's head says")
      }
      // Every expected row of the tree has been compared, so any extra row is damage.
      let rows = (LogState.lowestStoredHeight..<63).reduce(0) { $0 + head.position >> $1 }
      guard try log.tree.count(in: .firstParts(through: head.position)) == rows else {
        throw log.damage(at: "its tree", "it has a row that belongs to no subtree")
      }
    }
    return head
  }

  /// Checks the events after a position against the tree, and calls `visit` with each event.
  package func verify(after position: Int, through last: Int, _ visit: (LogRecord) throws -> Void) throws {
    var frontier = try read { try $0.frontier(at: position) }
    while frontier.size < last {
      try read { log in
        try log.verify(after: &frontier, through: min(frontier.size + Self.sliceLength, last)) { record in
          try visit(record)
          return true
        }
      }
    }
  }

  /// Checks the receipts of commands without events, and returns the time of the latest receipt.
  @discardableResult
  package func verifyReceipts(of head: LogHead) throws -> Timestamp {
    var (chain, latest) = (LogHead().receiptChain, LogHead().recordedAt)
    for number in stride(from: 1, through: head.mark.receipts, by: 1) {
      try read { log in
        chain = .node(chain, try log.leaf(.receipt(number)))
        latest = max(latest, try log.record(.receipt(number)).recordedAt)
      }
    }
    guard chain == head.receiptChain else {
      throw try read {
        $0.damage(at: "receipts 1 to \(head.mark.receipts)", "they do not have the hash that the head keeps")
      }
    }
    return latest
  }

  /// Creates a log with the events up to `last`, and those of the first `receipts` receipts that are not after `last`.
  /// Every record is checked and copied byte for byte.
  package func copy(
    through last: Int, receipts: Int, to folder: Folder, progress: ((Int, Int) throws -> Void)?
  )
    throws
  {
    // Check the pages only for a full copy. A partial copy may be meant to save the events before some
    // damage.
    if try last == read({ try $0.head.position }) { try checkPagesInUse() }
    _ = try read { try $0.root(at: last) }
    try Self.create(in: folder, storeID: storeID)
    let copy = try Log(in: folder)
    var head = LogHead()
    var frontier = MerkleFrontier()
    repeat {
      let batch = LogBatch(after: head)
      func hasRoom() -> Bool { batch.size < 16 << 20 }
      try read { log in
        try log.verify(after: &frontier, through: last) { record in
          batch.add(record)
          return hasRoom()
        }
        while hasRoom(), batch.receiptCount < receipts,
          case let record = try log.record(.receipt(batch.receiptCount + 1)),
          record.position <= last
        {
          batch.add(record)
        }
        let source = try log.head
        if batch.isEmpty, head.mark == source.mark, head.receiptChain != source.receiptChain {
          throw log.damage(at: "receipts 1 to \(receipts)", "they do not have the hash that the head keeps")
        }
      }
      if batch.isEmpty { return try copy.witness.note(head.length, flushing: true) }
      head = try copy.append(batch, after: head)
      try progress?(head.position, last)
    } while true
  }
}
