import TallybookLog

/// Writes each new event shape to the log, just before the first event with that shape. So a type that has
/// never been emitted can be changed freely.
struct ShapeRecorder {
  /// The unrecorded shapes of events that are already in the log.
  private var overdue: [EventShape] = []
  private var unused: [EventPlan] = []

  /// A recorder that records nothing.
  init() {}

  init(for events: EventLog) throws {
    let (recorded, overdue) = try events.shapeCheck.shapes(of: events)
    self.overdue = overdue
    unused = events.catalog.ownEvents.filter { $0.shape.map((recorded + overdue).contains) == false }
  }

  mutating func recordOverdue(in batch: LogBatch, at time: Timestamp) {
    while let shape = overdue.popLast() { Self.record(shape, in: batch, at: time) }
  }

  mutating func recordShapes(of drafts: EventDrafts, in batch: LogBatch, at time: Timestamp) {
    while let index = unused.firstIndex(where: drafts.contains), let shape = unused.remove(at: index).shape {
      Self.record(shape, in: batch, at: time)
    }
  }

  private static func record(_ shape: EventShape, in batch: LogBatch, at time: Timestamp) {
    shape.cbor.withUnsafeBytes { batch.add(LogRecord(shape: $0, after: batch.position, recordedAt: time)) }
  }
}

extension Store {
  /// Records the shapes of the events that version 1.0 wrote, before any of their types can be changed.
  func recordOverdueShapes() throws {
    guard !folder.isBackup, try !events.shapeCheck.shapes(of: events).unrecorded.isEmpty else { return }
    // Every commit records the overdue shapes, so an empty request is enough.
    if case .failure(let refusal) = perform([Request(together: [], id: nil)])[0] {
      warn(
        "The shapes of your events are not recorded yet, so change none of their types. \(refusal.message)")
    }
  }
}
