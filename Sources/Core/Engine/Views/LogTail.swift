import Dispatch
import TallybookLog

/// Reads the log between two marks in chunks, which are verified against the tree, decrypted and decoded. The
/// next chunk is read on another core while the caller works on the current chunk.
///
/// Sendable because `reading` hands its state from one thread to the other.
final class LogTail: @unchecked Sendable {
  struct Entry {
    let event: any BookEvent
    let stamp: Stamp
    let indexed: IndexedEvent?
    let enrolled: UserID?
    let erased: UserID?
  }

  /// A run of whole commands.
  struct Chunk {
    var entries: [Entry] = []
    var claims: [(id: CommandID, sender: Sender, address: RecordAddress)] = []
    var end: LogMark
  }

  /// A chunk ends with the command that brings it to this many records or bytes.
  private static let limits = (records: 2048, bytes: 4 << 20)

  private let log: Log
  private let catalog: Catalog
  private let viewsPath: String
  private let skipsUnknownTypes: Bool
  private let target: LogMark
  private let reader: EventReader
  private let queue = DispatchQueue(label: "tallybook.tail")
  private let reading = DispatchGroup()
  private var mark: LogMark
  private var frontier: MerkleFrontier
  private var ahead: Result<Chunk, any Error>?

  /// Nothing else may use `keys` until the last chunk has been returned.
  init(
    _ events: EventLog, from mark: LogMark, to target: LogMark, keys: KeyRing, of viewsPath: String,
    skipsUnknownTypes: Bool
  ) throws {
    try events.checkShapes()
    guard mark.position <= target.position, mark.receipts <= target.receipts,
      case let frontier = try events.log.read({ try $0.frontier(at: mark.position) }),
      frontier.root == mark.root
    else { throw StoreError.divergence(of: viewsPath, at: mark.position, logAt: target.position) }
    (log, catalog, self.viewsPath, self.skipsUnknownTypes) = (
      events.log, events.catalog, viewsPath, skipsUnknownTypes
    )
    (self.target, self.mark, self.frontier) = (target, mark, frontier)
    reader = EventReader(catalog: events.catalog, keys: keys)
  }

  /// Nil after the last chunk.
  func next() throws -> Chunk? {
    reading.wait()
    guard let chunk = try ahead?.get() ?? (mark == target ? nil : read()) else { return nil }
    ahead = nil
    if mark != target { queue.async(group: reading) { [self] in ahead = Result(catching: read) } }
    return chunk
  }

  private func read() throws -> Chunk {
    var (chunk, size) = (Chunk(end: mark), 0)
    var hasRoom: Bool {
      max(chunk.entries.count, chunk.claims.count) < Self.limits.records && size < Self.limits.bytes
    }
    try log.read { log in
      try log.verify(after: &frontier, through: target.position) { record in
        if !skipsUnknownTypes || record.event.map({ catalog.knowsEvent(named: $0.name) }) == true {
          chunk.entries.append(try entry(record, in: log))
        }
        if let id = record.receipt?.claim?.id {
          chunk.claims.append((id, record.sender, .event(record.position)))
        }
        size += record.size
        return record.receipt == nil || hasRoom
      }
      (mark.position, mark.root) = (frontier.size, frontier.root)
      guard mark.position < target.position || mark.root == target.root else {
        throw StoreError.divergence(of: viewsPath, at: mark.position, logAt: target.position)
      }
      while mark.position == target.position, mark.receipts < target.receipts, hasRoom {
        mark.receipts += 1
        let record = try log.record(.receipt(mark.receipts))
        if let id = record.receipt?.claim?.id {
          chunk.claims.append((id, record.sender, .receipt(mark.receipts)))
        }
        size += record.size
      }
    }
    chunk.end = mark
    return chunk
  }

  private func entry(_ record: LogRecord, in log: LogState) throws -> Entry {
    let (event, plan, isBlank) = try reader.event(of: record, in: log)
    return Entry(
      event: event,
      stamp: Stamp(of: record, isBlank: isBlank),
      indexed: try record.event.map { try IndexedEvent(plan, clear: $0.clear, sender: record.actor) },
      enrolled: try plan.enrolled.flatMap { number in
        try record.event.map { try Fields($0.clear).required(number) }
      },
      erased: plan.isErasure ? (event as? UserErased)?.user : nil)
  }
}
