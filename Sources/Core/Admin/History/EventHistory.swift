import TallybookLog

/// An event as it is shown to an operator.
package struct ListedEvent {
  package let position: Int
  package let type: String
  package let version: Int
  package let at: Timestamp
  package let recordedAt: Timestamp
  package internal(set) var actor: UserID?
  /// The fields, without secrets. An event of an unknown type shows only its unencrypted fields, named by their keys.
  package internal(set) var data: JSON
  /// Whether personal fields are missing, since an owner has been erased.
  package let isErased: Bool
  /// The users whose keys seal the event, in the order of its schema.
  package let owners: [UserID]

  package var json: JSON {
    JSON(present: [
      "position": JSON(position), "type": .string(type), "version": JSON(version),
      "at": .string(at.description),
      "recordedAt": .string(recordedAt.description), "actor": actor.map { .string($0.rawValue) } ?? .null,
      "data": data, "erased": isErased ? .boolean(true) : .none,
    ])
  }
}

package struct EventFilter: Sendable {
  /// An empty set keeps every type.
  package var types: Set<String>
  /// Keeps the events that this user sent or that name them.
  package var user: UserID?
  package var at: TimeWindow
  package var recordedAt = TimeWindow()

  package init(types: Set<String> = [], user: UserID? = nil, at: TimeWindow = TimeWindow()) {
    self.types = types
    self.user = user
    self.at = at
  }
}

/// Lists the log's events. It works without views, but uses their index, where there is one, to skip parts of the log.
package struct EventHistory: Sendable {
  /// Reading this few events is faster than an index lookup.
  private static let fewEvents = 64

  let events: EventLog
  let views: ViewDirectory

  /// The types of event that this build knows or the log holds.
  package func eventTypes() throws -> Set<String> {
    try loggedTypes().union(events.catalog.vocabularies.flatMap(\.events).map { $0.schema.name })
  }

  package func loggedTypes() throws -> Set<String> { Set(try events.log.read { try $0.types.keys }) }

  /// Visits events in order, with a few MiB of them in memory. It holds no transaction while `visit` runs.
  package func list(
    from first: Int, through last: Int, filter: EventFilter, _ visit: (ListedEvent) throws -> Void
  ) throws {
    let scan = try scan(from: first, through: last, filter: filter)
    while let batch = try scan.next() {
      for event in batch.events { try visit(batch.listed(event)) }
    }
  }

  /// - Parameter needsData: Whether the events' fields will be asked for.
  package func scan(
    from first: Int, through last: Int, filter: EventFilter, descending: Bool = false, needsData: Bool = true
  ) throws -> EventScan {
    EventScan(
      events, positions: try positions(from: first, through: last, filter: filter), filter: filter,
      descending: descending, needsData: needsData)
  }

  /// The parts of the log that have to be read, in order.
  package func positions(from first: Int, through last: Int, filter: EventFilter) throws -> [ClosedRange<Int>]
  {
    let (first, last) = (max(first, 1), min(last, try events.head.position))
    guard first <= last else { return [] }
    let isByTypeOrTime = !filter.types.isEmpty || !filter.at.isUnbounded || !filter.recordedAt.isUnbounded
    guard last - first >= Self.fewEvents, isByTypeOrTime || filter.user != nil else { return [first...last] }

    let found = views.lookUp(in: events) { index -> Stretches? in
      let ofUser = try filter.user.flatMap(index.stretches(of:))
      guard isByTypeOrTime else { return ofUser }
      let others = try index.stretches(
        ofTypes: filter.types.isEmpty ? loggedTypes() : filter.types, at: filter.at,
        recordedAt: filter.recordedAt, among: first...last)
      return ofUser?.intersection(others) ?? others
    }
    guard let found, found.position >= first else { return [first...last] }
    let indexed = first...min(last, found.position)
    return found.answer.positions.filter { $0.overlaps(indexed) }.map { $0.clamped(to: indexed) }
      + (found.position < last ? [found.position + 1...last] : [])
  }
}
