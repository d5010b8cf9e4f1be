extension EventHistory {
  /// Visits the events that a user sent or that name the user. It leaves out personal fields that belong only
  /// to other users, events that are private to another user, and the identity of moderators.
  package func export(_ user: UserID, through position: Int, _ visit: (ListedEvent) throws -> Void) throws {
    try list(from: 1, through: position, filter: EventFilter(user: user)) { event in
      guard let plan = events.catalog.event(named: event.type, version: event.version) else {
        return try visit(event)
      }
      switch plan.readers {
      case .parties: break
      case .sender: guard event.actor == user else { return }
      case .owner: guard event.owners.contains(user) else { return }
      }
      var event = event
      // A sender whom the event does not name acted as a moderator, and stays anonymous.
      if let actor = event.actor, actor != user,
        !plan.schema.userFields.contains(where: { event.data[$0.name]?.string == actor.rawValue })
      {
        event.actor = nil
      }
      if !event.owners.isEmpty, !event.owners.contains(user) {
        event.data = .object(event.data.members?.filter { plan.schema[$0.name]?.isPersonal == false } ?? [])
      }
      try visit(event)
    }
  }
}
