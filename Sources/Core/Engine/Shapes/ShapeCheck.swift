import Synchronization
import TallybookLog

/// Checks that this build reads an embedder's events as they were written.
///
/// Version 1.0 recorded no shapes. So its events are decoded once, and the shapes that fit them are recorded.
final class ShapeCheck: Sendable {
  /// The shapes that were found by decoding events of version 1.0, by event name.
  private let surveyed = Mutex<[String: [EventShape]]>([:])

  /// The recorded shapes, and the shapes of stored events that still have to be recorded.
  ///
  /// - Throws: A `StoreError` of kind `incompatible`, which names the property and the fix.
  func shapes(of events: EventLog) throws -> (recorded: [EventShape], unrecorded: [EventShape]) {
    let catalog = events.catalog
    guard !catalog.ownEvents.isEmpty else { return ([], []) }
    let (types, recorded) = try events.log.read { (try $0.types, try $0.shapes) }
    for stored in recorded {
      guard let plan = try catalog.reader(of: stored.name, version: stored.version) else { continue }
      if let fault = plan.shape?.misreading(of: stored) { throw plan.misreading(fault) }
    }
    let unshaped = Set(catalog.ownEvents.map(\.schema.name)).filter { name in
      types[name].map { version in !recorded.contains { $0.name == name && $0.version == version } } == true
    }
    guard !unshaped.isEmpty else { return (recorded, []) }
    return try surveyed.withLock { surveyed in
      if case let names = unshaped.subtracting(surveyed.keys), !names.isEmpty {
        let found = try Self.survey(names, in: events)
        for name in names { surveyed[name] = found.filter { $0.name == name } }
      }
      return (recorded, unshaped.sorted().flatMap { surveyed[$0] ?? [] }.filter { !recorded.contains($0) })
    }
  }

  /// Decodes each event of these types, and throws for a property that is unknown or has the wrong type.
  private static func survey(_ names: Set<String>, in events: EventLog) throws -> [EventShape] {
    var found: [EventPlan] = []
    let keys = KeyRing(events.keys)
    var opened = ByteWriter()
    try events.log.checkPages()
    try events.log.verify(after: 0, through: events.head.position) { record in
      guard let event = record.event, names.contains(event.type),
        let plan = try events.catalog.reader(of: event.type, version: event.version)
      else { return }
      opened.truncate()
      let isOpen = try event.sealed.map { try keys.open($0.box, for: $0.slots, into: &opened) } == true
      for part in [event.clear] + (isOpen ? [opened.bytes] : []) {
        var reader = ByteReader(part)
        if let path = try Shape.record(plan.schema).unknownProperty(in: &reader) {
          throw plan.misreading(EventShape.missing(path))
        }
      }
      _ = try plan.decode(event.clear, personal: isOpen ? opened.bytes : nil)
      if !found.contains(where: { $0 === plan }) { found.append(plan) }
    }
    return found.compactMap(\.shape)
  }
}

extension EventLog {
  /// Throws if this build would misread events in the log.
  package func checkShapes() throws { _ = try shapeCheck.shapes(of: self) }
}

extension Catalog {
  /// Nil for the events of an absent feature or of a later build, which this build can list but never folds.
  fileprivate func reader(of name: String, version: Int) throws -> EventPlan? {
    if let plan = event(named: name, version: version) { return plan }
    guard let later = ownEvents.first(where: { $0.schema.name == name && $0.version > version }) else {
      return nil
    }
    throw StoreError(
      .incompatible,
      "The log holds \(name.quoted) events of version \(version), which no type of this build reads. "
        + "List the old type again, with 'var upcast: \(later.type)'.")
  }
}

extension EventPlan {
  fileprivate func misreading(_ fault: String) -> StoreError {
    StoreError(
      .incompatible,
      "\(type) would misread the \(schema.name.quoted) events of version \(version) in the log. \(fault) "
        + EventShape.cure)
  }
}
