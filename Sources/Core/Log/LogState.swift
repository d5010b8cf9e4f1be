import TallybookCoding
import TallybookStorage

/// The log as one transaction sees it. LMDB has no checksums, so every row here carries its own.
package struct LogState {
  /// The tree stores the roots of subtrees of at least this height. Lower subtrees are hashed when needed.
  static let lowestStoredHeight = 4
  /// The size of a row's checksum, which is the start of the leaf hash of the row's content.
  private static let checkSize = 8

  private var meta: Table<String, ChecksummedRow>
  private var events: Table<Int, ChecksummedRow>
  private var receipts: Table<Int, ChecksummedRow>
  /// Subtree roots, keyed by last position and height, which is the order in which they are created.
  var tree: Table<Pair<Int, Int>, Digest>
  private let folder: Folder
  /// The number of the LMDB commit that this transaction sees.
  package let commit: Int

  init(_ transaction: Transaction, _ tables: Log.Tables, folder: Folder) {
    commit = transaction.commit
    meta = Table(tables.meta, in: transaction)
    events = Table(tables.events, in: transaction)
    receipts = Table(tables.receipts, in: transaction)
    tree = Table(tables.tree, in: transaction)
    self.folder = folder
  }

  package var head: LogHead {
    get throws { try meta("head") }
  }

  /// The highest version of each type of event in the log.
  package var types: [String: Int] {
    get throws { try meta("types") }
  }

  /// Each shape that an embedder's events have been written in.
  package var shapes: [EventShape] {
    get throws { try meta.contains("shapes") ? meta("shapes") : [] }
  }

  package func record(_ address: RecordAddress) throws -> LogRecord {
    try decode(row(address), at: address).record
  }

  /// A record as it was hashed.
  package func bytes(at position: Int) throws -> Bytes {
    let row = try row(.event(position))
    _ = try decode(row, at: .event(position))
    return row.content
  }

  /// Visits events from `first` to `last` until `visit` returns false. Each record is checked against its own
  /// checksum.
  ///
  /// Use `onAllCores` for a long scan that runs to the end while the machine is otherwise idle. `visit` is still
  /// called in order, but on any thread.
  package func scan(
    from first: Int, through last: Int, onAllCores: Bool = false,
    _ visit: (LogRecord, _ leaf: Digest) throws -> Bool
  ) throws {
    guard onAllCores else {
      return try scanRows(from: first, through: last) { position, row in
        let (record, leaf) = try decode(row, at: .event(position))
        return try visit(record, leaf)
      }
    }
    // Each chunk is decoded while the previous chunk is visited. Decoding errors are thrown in log order.
    var earlier: [Result<(record: LogRecord, leaf: Digest), any Error>] = []
    func visitEarlier() throws -> Bool {
      try earlier.allSatisfy { decoded in
        let (record, leaf) = try decoded.get()
        return try visit(record, leaf)
      }
    }
    for start in stride(from: first, through: last, by: 1024) {
      var (rows, wantsMore) = ([ChecksummedRow](), Result<Bool, any Error>.success(true))
      let reading = Result {
        try scanRows(from: start, through: min(start + 1023, last)) { _, row in
          rows.append(row)
          return true
        }
      }
      let decoded = rows.indices.mapOnAllCores { index in
        Result { try decode(rows[index], at: .event(start + index)) }
      } meanwhile: {
        wantsMore = Result(catching: visitEarlier)
      }
      guard try wantsMore.get() else { return }
      earlier = decoded
      if case .failure(let fault) = reading { earlier.append(.failure(fault)) }
    }
    _ = try visitEarlier()
  }

  private func scanRows(from first: Int, through last: Int, _ visit: (Int, ChecksummedRow) throws -> Bool)
    throws
  {
    guard first <= last else { return }
    var expected = first
    var wantsMore = true
    var isVisiting = false
    do {
      try events.scan(.keys(from: first, through: last)) { position, row in
        guard position == expected else { return false }
        expected += 1
        isVisiting = true
        wantsMore = try visit(position, row)
        isVisiting = false
        return wantsMore
      }
    } catch let fault as Malformed where !isVisiting {
      throw damage(at: RecordAddress.event(expected), "its key is unsound, for \(fault)")
    }
    if wantsMore, expected <= last {
      throw damage(at: RecordAddress.event(expected), "the record is missing")
    }
  }

  /// The hash of a record, once it has passed its own checks.
  package func leaf(_ address: RecordAddress) throws -> Digest { try decode(row(address), at: address).leaf }

  /// The address of a record past the head, which only damage can leave.
  package func stray(past mark: LogMark) throws -> RecordAddress? {
    do {
      return try events.first(in: .keys(from: mark.position + 1)).map { .event($0.key) }
        ?? receipts.first(in: .keys(from: mark.receipts + 1)).map { .receipt($0.key) }
    } catch let fault as Malformed {
      throw damage(at: "its end", "a key is unsound, for \(fault)")
    }
  }

  package func damage(at place: some CustomStringConvertible, _ what: String) -> StoreError {
    StoreError(.damaged, "\(folder.path) is damaged at \(place): \(what). Restore a backup.")
  }

  mutating func append(_ batch: LogBatch, after base: LogHead) throws -> LogHead {
    var head = base
    for range in batch.events {
      let leaf = Digest.leaf(batch.bytes(range))
      let position = head.frontier.size + 1
      try events.append(ChecksummedRow(batch.bytes(range), hash: leaf), at: position)
      try head.frontier.append(leaf) { height, hash in
        if height >= Self.lowestStoredHeight { try tree.append(hash, at: Pair(position, height)) }
      }
    }
    for range in batch.receipts {
      let leaf = Digest.leaf(batch.bytes(range))
      head.mark.receipts += 1
      head.receiptChain = .node(head.receiptChain, leaf)
      try receipts.append(ChecksummedRow(batch.bytes(range), hash: leaf), at: head.mark.receipts)
      if let shape = try LogRecord(batch.bytes(range)).shape.map(EventShape.init(cbor:)),
        case let known = try shapes,
        !known.contains(shape)
      {
        try setMeta("shapes", to: known + [shape])
      }
    }
    head.mark.position = head.frontier.size
    head.mark.root = head.frontier.root
    head.recordedAt = batch.recordedAt
    if batch.mayHoldSetback, head.firstSetback == nil {
      head.firstSetback = try firstSetback(from: max(base.position, 1), through: head.position)
    }
    try setMeta("head", to: head)
    return head
  }

  /// Adds types of event, with their versions, to those that the log lists.
  mutating func list(_ added: [String: Int]) throws {
    let known = try types
    let merged = known.merging(added, uniquingKeysWith: max)
    if merged != known { try setMeta("types", to: merged) }
  }

  private func firstSetback(from first: Int, through last: Int) throws -> Int? {
    var (previous, setback): (Timestamp?, Int?) = (nil, nil)
    try scan(from: first, through: last) { record, _ in
      if let previous, record.recordedAt < previous { setback = record.position }
      previous = record.recordedAt
      return setback == nil
    }
    return setback
  }

  func meta<Value: CBORCoded>(_ name: String) throws -> Value {
    guard let row = try? meta[name], row.verifiedHash != nil, let value = try? Value(cbor: row.content) else {
      throw damage(at: "its '\(name)' entry", "it is missing or fails its checksum")
    }
    return value
  }

  mutating func setMeta(_ name: String, to value: some CBORCoded) throws {
    try value.cbor.withUnsafeBytes { try meta.put(ChecksummedRow($0, hash: .leaf($0)), at: name) }
  }

  private func row(_ address: RecordAddress) throws -> ChecksummedRow {
    let row =
      switch address {
      case .event(let position): try events[position]
      case .receipt(let number): try receipts[number]
      }
    guard let row else { throw damage(at: address, "the record is missing") }
    return row
  }

  private func decode(_ row: ChecksummedRow, at address: RecordAddress) throws -> (
    record: LogRecord, leaf: Digest
  ) {
    guard let leaf = row.verifiedHash else { throw damage(at: address, "the record fails its checksum") }
    do {
      let record = try LogRecord(row.content)
      if case .event(let position) = address, record.position != position || record.event == nil {
        throw Malformed("it belongs at position \(record.position)")
      }
      return (record, leaf)
    } catch let fault as Malformed {
      throw damage(at: address, "the record is unsound, for \(fault)")
    }
  }

  /// A row's borrowed content, prefixed with the first bytes of its hash as a checksum.
  private struct ChecksummedRow: TableValue {
    let check: UInt64?
    let content: Bytes

    init(_ content: Bytes, hash: Digest) {
      check = hash.withBytes { $0.loadUnaligned(as: UInt64.self) }
      self.content = content
    }

    init(row reader: inout ByteReader) throws {
      check = (try? reader.take(LogState.checkSize))?.loadUnaligned(as: UInt64.self)
      content = try reader.take(reader.remaining)
    }

    func write(row writer: inout ByteWriter) {
      withUnsafeBytes(of: check ?? 0) { writer.append($0) }
      writer.append(content)
    }

    var verifiedHash: Digest? {
      let hash = Digest.leaf(content)
      return ChecksummedRow(content, hash: hash).check == check ? hash : nil
    }
  }
}

extension Digest: TableValue {}
