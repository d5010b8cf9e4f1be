import TallybookLog

/// Turns the log's records back into events.
final class EventReader {
  private let catalog: Catalog
  private let keys: KeyRing
  @exclusivity(unchecked) private var opened = ByteWriter()
  @exclusivity(unchecked) private var joined = ByteWriter()

  init(catalog: Catalog, keys: KeyRing) {
    self.catalog = catalog
    self.keys = keys
  }

  /// The typed event. Its personal fields are blank if an owner has been erased.
  func event(of record: LogRecord, in log: LogState) throws -> (
    event: any Foldable, plan: EventPlan, isBlank: Bool
  ) {
    do {
      guard let stored = record.event else { throw Malformed("it holds no event") }
      guard let plan = catalog.event(named: stored.type, version: stored.version) else {
        throw StoreError.unknownEvent(stored.type, version: stored.version)
      }
      guard let sealed = stored.sealed else { return (try plan.decode(stored.clear), plan, false) }
      opened.truncate()
      joined.truncate()
      let isOpen = try keys.open(sealed.box, for: sealed.slots, into: &opened)
      try plan.schema.join(
        clear: Fields(stored.clear, of: plan.schema),
        personal: isOpen ? Fields(opened.bytes, of: plan.schema) : nil, to: &joined)
      return (try plan.decode(joined.bytes), plan, !isOpen)
    } catch let fault as Malformed {
      throw log.damage(at: RecordAddress.event(record.position), "the event cannot be read, for \(fault)")
    }
  }

  func recorded(_ record: LogRecord, in log: LogState) throws -> RecordedEvent {
    var (event, plan, isBlank) = try event(of: record, in: log)
    while let next = event.upcast { event = next }
    return RecordedEvent(
      event.unwrapped as? any BookEvent ?? event, type: plan.schema.name, Stamp(of: record, isBlank: isBlank))
  }
}

extension Stamp {
  init(of record: LogRecord, isBlank: Bool) {
    self.init(position: record.position, at: record.at, recordedAt: record.recordedAt, isBlank: isBlank)
  }
}

extension StoreError {
  static func unknownEvent(_ type: String, version: Int) -> StoreError {
    StoreError(
      .incompatible,
      "The log holds \(type.quoted) events of version \(version), which this build does not know. "
        + "It can show and verify the log; for all else, use a build with that feature.")
  }
}
