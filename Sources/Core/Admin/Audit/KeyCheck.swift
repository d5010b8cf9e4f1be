import TallybookLog

/// Checks that each key that first appears in a range of the log decrypts the first event sealed under it.
struct KeyCheck {
  private let file: KeyFile
  private let catalog: Catalog
  private let ring: KeyRing
  /// Slots are assigned in order, so a record with a higher slot is the first record under that key.
  private var highestSlot = 0

  init(_ file: KeyFile, catalog: Catalog) { (self.file, self.catalog, ring) = (file, catalog, KeyRing(file)) }

  mutating func note(_ record: LogRecord) throws {
    guard let event = record.event, let (slots, box) = event.sealed,
      max(slots.first, slots.second ?? 0) > highestSlot
    else { return }
    highestSlot = max(slots.first, slots.second ?? 0)
    if let number = catalog.event(named: event.type, version: event.version)?.enrolled,
      try file.user(in: highestSlot) != Fields(event.clear).required(number)
    {
      throw StoreError(
        .damaged,
        "Key \(highestSlot) names another user than the event at position \(record.position). Restore a backup."
      )
    }
    var opened = ByteWriter()
    do { _ = try ring.open(box, for: slots, into: &opened) } catch is Malformed {
      throw StoreError(
        .damaged,
        "Key \(highestSlot) does not open the event at position \(record.position). Restore a backup.")
    }
  }
}
