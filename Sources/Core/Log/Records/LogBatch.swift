import TallybookCoding

/// Records that will be appended to the log in one commit.
package final class LogBatch {
  /// The log's head before this batch. If the batch follows another, the hashes here are out of date.
  package let base: LogHead
  /// The previous batch, while that batch may not be durable yet.
  private weak var earlier: LogBatch?
  @exclusivity(unchecked) private var buffer: ByteWriter
  @exclusivity(unchecked) private(set) var events: [Range<Int>] = []
  @exclusivity(unchecked) private(set) var receipts: [Range<Int>] = []
  /// Each type and version of event in the batch. There are few, so a linear search is faster than hashing.
  @exclusivity(unchecked) private var kinds: [(hash: UInt64, name: [UInt8], version: Int)] = []
  @exclusivity(unchecked) package private(set) var recordedAt: Timestamp
  /// False if the records' times never decrease, which is the usual case.
  @exclusivity(unchecked) private(set) var mayHoldSetback = false

  package init(after base: LogHead, expectedSize: Int = 0) {
    buffer = ByteWriter(capacity: expectedSize + 4096)
    self.base = base
    recordedAt = base.recordedAt
  }

  /// Follows a batch whose hashes are not known yet.
  package convenience init(following earlier: LogBatch) {
    var head = earlier.base
    (head.mark.position, head.mark.receipts) = (earlier.position, earlier.receiptCount)
    head.recordedAt = earlier.recordedAt
    self.init(after: head, expectedSize: min(earlier.size * 9 / 8, 1 << 20))
    self.earlier = earlier
  }

  /// The position of the last event, counting those in the batch.
  package var position: Int { base.position + events.count }
  package var receiptCount: Int { base.mark.receipts + receipts.count }
  package var isEmpty: Bool { events.isEmpty && receipts.isEmpty }
  package var size: Int { buffer.count }

  /// The highest version of each type of event in the batch.
  var types: [String: Int] {
    Dictionary(kinds.map { (String(decoding: $0.name, as: UTF8.self), $0.version) }, uniquingKeysWith: max)
  }

  package func add(_ record: LogRecord) {
    precondition(record.event == nil || record.position == position + 1, "Positions have no gaps.")
    let start = buffer.count
    record.write(to: &buffer)
    if record.recordedAt < recordedAt { mayHoldSetback = true } else { recordedAt = record.recordedAt }
    guard let event = record.event else { return receipts.append(start..<buffer.count) }
    events.append(start..<buffer.count)
    let hash = event.name.hash
    let isKnown = kinds.indices.contains { index in
      kinds[index].hash == hash && kinds[index].version == event.version
        && kinds[index].name.withUnsafeBytes { BorrowedText($0) == event.name }
    }
    if !isKnown { kinds.append((hash, Array(event.name.bytes), event.version)) }
  }

  /// Runs `body`, and drops the records that it has added if it throws.
  package func savepoint<Result>(_ body: () throws -> Result) rethrows -> Result {
    let before = (
      size: size, events: events.count, receipts: receipts.count, kinds: kinds.count, time: recordedAt
    )
    do {
      return try body()
    } catch {
      buffer.truncate(to: before.size)
      events.removeSubrange(before.events...)
      receipts.removeSubrange(before.receipts...)
      kinds.removeSubrange(before.kinds...)
      recordedAt = before.time
      throw error
    }
  }

  /// Lends `body` a record that may not be durable yet. Returns nil if the record must be read from the log.
  package func withRecord<Result>(_ address: RecordAddress, _ body: (LogRecord) throws -> Result) throws
    -> Result?
  {
    let (ranges, index) =
      switch address {
      case .event(let position): (events, position - base.position - 1)
      case .receipt(let number): (receipts, number - base.mark.receipts - 1)
      }
    guard ranges.indices.contains(index) else { return try earlier?.withRecord(address, body) }
    return try withExtendedLifetime(self) { try body(LogRecord(bytes(ranges[index]))) }
  }

  func bytes(_ range: Range<Int>) -> Bytes { Bytes(rebasing: buffer.bytes[range]) }
}

/// A record's address. Events are numbered by position, and receipts without events have their own numbers,
/// from 1.
package enum RecordAddress: Hashable, CustomStringConvertible {
  case event(Int)
  case receipt(Int)

  package var description: String {
    switch self {
    case .event(let position): "position \(position)"
    case .receipt(let number): "receipt \(number)"
    }
  }
}
