import TallybookLog

/// An event as an operator is shown it.
package struct ListedEvent {
  package let position: Int
  package let type: String
  package let version: Int
  package let at: Timestamp
  package let recordedAt: Timestamp
  package internal(set) var actor: UserID?
  /// Without secrets. Of an event that this build does not know, only the clear fields, by their keys.
  package internal(set) var data: JSON
  /// Whether personal fields are missing, since an owner has been erased.
  package let isErased: Bool
  /// The users whose keys seal it, in the order of its schema.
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

package struct EventFilter {
  /// Empty for all.
  package var types: Set<String>
  /// Keeps the events that this user sent or that name them.
  package var user: UserID?

  package init(types: Set<String> = [], user: UserID? = nil) {
    self.types = types
    self.user = user
  }
}

/// Shows what the log holds. It needs no views.
package struct EventHistory {
  let events: EventLog

  /// The types of event that this build knows or the log holds.
  package func eventTypes() throws -> Set<String> {
    Set(
      try events.log.read { try $0.types.keys }
        + events.catalog.vocabularies.flatMap(\.events).map { $0.schema.name })
  }

  /// Visits events in order. It holds no transaction while `visit` runs.
  package func list(
    from first: Int, through last: Int, filter: EventFilter, _ visit: (ListedEvent) throws -> Void
  ) throws {
    let last = min(last, try events.head.position)
    for start in stride(from: max(first, 1), through: last, by: 1024) {
      var slice: [ListedEvent] = []
      let ring = KeyRing(events.keys)
      let outcome = Result {
        try events.log.read { log in
          try log.verify(start...min(start + 1023, last)) { record in
            do {
              if let event = try listed(record, filter, ring) { slice.append(event) }
            } catch let fault as Malformed {
              throw log.damage(
                at: RecordAddress.event(record.position), "the event cannot be read, for \(fault)")
            }
          }
        }
      }
      // What lies before any damage is still shown.
      try slice.forEach(visit)
      try outcome.get()
    }
  }

  private func listed(_ record: LogRecord, _ filter: EventFilter, _ ring: KeyRing) throws -> ListedEvent? {
    guard let event = record.event, filter.types.isEmpty || filter.types.contains(event.type) else {
      return nil
    }
    let actor: UserID? = if case .user(let user) = record.sender { UserID(user) } else { nil }
    let plan = events.catalog.event(named: event.type, version: event.version)
    let clear = try plan.map { try Fields(event.clear, of: $0.schema) }
    if let user = filter.user, actor != user {
      guard try plan?.schema.userFields.contains(where: { try clear?.optional($0.number) == user }) == true
      else { return nil }
    }

    var opened = ByteWriter()
    let isOpen = try event.sealed.map { try ring.open($0.box, for: $0.slots, into: &opened) }
    let personal = isOpen == true ? try plan.map { try Fields(opened.bytes, of: $0.schema) } : nil
    var reader = ByteReader(event.clear)
    let members = try plan?.schema.fields.compactMap { field -> JSON.Member? in
      guard !field.traits.contains(.secret),
        var value = clear?.reader(field.number) ?? personal?.reader(field.number)
      else { return nil }
      return JSON.Member(field.name, try field.shape.json(from: &value))
    }
    return ListedEvent(
      position: record.position, type: event.type, version: event.version, at: record.at,
      recordedAt: record.recordedAt,
      actor: actor, data: try members.map(JSON.object) ?? JSON(cbor: &reader), isErased: isOpen == false,
      owners: try plan?.owners.compactMap { try clear?.optional($0) } ?? [])
  }
}
