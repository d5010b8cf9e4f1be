import Dispatch
import TallybookLog

/// Reads ranges of the log in batches, and verifies each batch against the tree. Use it from one thread at a
/// time.
///
/// Batches start small, for a caller who wants only a few events. Once they are large, the next batch is read
/// on another core while the caller works on the current batch.
///
/// Sendable because `reading` hands its state from one thread to the other.
package final class EventScan: @unchecked Sendable {
  private struct BatchIsFull: Error {}

  /// A batch ends after examining this many events, or once it holds this many bytes.
  private static let limits = (events: 4096, bytes: 4 << 20)
  /// The log can only be verified forwards, so a backward scan reads it in whole chunks.
  private static let backwardStep = 16

  private let source: EventLog
  private let filter: EventFilter
  private let isDescending: Bool
  private let needsData: Bool
  private lazy var queue = DispatchQueue(label: "tallybook.scan")
  private let reading = DispatchGroup()
  /// What is left to read, with the next part last.
  private var remaining: [ClosedRange<Int>]
  private var batchLength = 64
  private var ahead: EventBatch?
  /// A failure that is thrown once the events before it have been returned.
  private var failure: (any Error)?

  init(
    _ source: EventLog, positions: [ClosedRange<Int>], filter: EventFilter, descending: Bool, needsData: Bool
  ) {
    (self.source, self.filter, isDescending, self.needsData) = (source, filter, descending, needsData)
    remaining = descending ? positions : positions.reversed()
  }

  /// Nil after the last batch. A batch may be empty.
  package func next() throws -> EventBatch? {
    reading.wait()
    guard let batch = ahead.take() ?? (remaining.isEmpty ? nil : read()) else {
      if let failure { throw failure }
      return nil
    }
    if batchLength == Self.limits.events, !remaining.isEmpty {
      queue.async(group: reading) { [self] in ahead = read() }
    }
    return batch
  }

  private func read() -> EventBatch {
    let batch = EventBatch(source)
    var room = batchLength
    batchLength = min(2 * batchLength, Self.limits.events)
    do {
      try source.log.read { log in
        while room > 0, batch.size < Self.limits.bytes, let range = remaining.popLast() {
          room -=
            try isDescending
            ? readEnd(of: range, in: log, into: batch)
            : readStart(of: range, upTo: room, in: log, into: batch)
        }
      }
    } catch {
      (failure, remaining) = (error, [])
    }
    return batch
  }

  /// Reads the start of a range, and puts the rest back in `remaining`. Returns the number of events
  /// examined.
  private func readStart(
    of range: ClosedRange<Int>, upTo count: Int, in log: LogState, into batch: EventBatch
  )
    throws -> Int
  {
    var last = min(range.upperBound, range.lowerBound + count - 1)
    do {
      try log.verify(range.lowerBound...last) { record in
        guard let event = try stored(record, in: log, into: batch) else { return }
        batch.events.append(event)
        guard batch.size >= Self.limits.bytes else { return }
        last = record.position
        throw BatchIsFull()
      }
    } catch is BatchIsFull {}
    if last < range.upperBound { remaining.append(last + 1...range.upperBound) }
    return last - range.lowerBound + 1
  }

  private func readEnd(of range: ClosedRange<Int>, in log: LogState, into batch: EventBatch) throws -> Int {
    let first = max(range.lowerBound, (range.upperBound - 1) / Self.backwardStep * Self.backwardStep + 1)
    var events: [StoredEvent] = []
    try log.verify(first...range.upperBound) { record in
      if let event = try stored(record, in: log, into: batch) { events.append(event) }
    }
    batch.events += events.reversed()
    if first > range.lowerBound { remaining.append(range.lowerBound...first - 1) }
    return range.upperBound - first + 1
  }

  /// Nil unless the record matches the filter.
  private func stored(_ record: LogRecord, in log: LogState, into batch: EventBatch) throws -> StoredEvent? {
    guard let event = record.event, filter.at.contains(record.at),
      filter.recordedAt.contains(record.recordedAt)
    else { return nil }
    let plan = source.catalog.event(named: event.name, version: event.version)
    let (type, sender) = (plan?.schema.name ?? event.type, record.actor)
    guard filter.types.isEmpty || filter.types.contains(type) else { return nil }
    if let user = filter.user, sender != user {
      do {
        guard let plan, try IndexedEvent(plan, clear: event.clear, sender: sender).concerns(user) else {
          return nil
        }
      } catch let fault as Malformed {
        throw log.unreadable(at: record.position, fault)
      }
    }
    return StoredEvent(
      position: record.position, type: type, version: event.version, at: record.at,
      recordedAt: record.recordedAt, actor: sender, plan: plan,
      clear: needsData ? batch.keep(event.clear) : 0..<0,
      sealed: needsData ? event.sealed.map { ($0.slots, batch.keep($0.box)) } : nil)
  }
}
