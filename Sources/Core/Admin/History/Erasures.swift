import TallybookLog

extension Store {
  /// Every user that is known to be erased.
  package func erasures() throws -> [UserID] {
    // The read completes an erasure that a crash interrupted, provided that this build can fold the log.
    let expected = try? views.read { views, _ in try views.core.erased }
    var erased = try events.keys.tombstones().map { UserID($0.user) }
    // The list is needed most when the store is damaged, so erasures that the key file has lost are read from the log.
    if erased.count != expected { erased += try Set(loggedErasures()).subtracting(erased).sorted() }
    let found = Set(erased)
    return try erased + Self.inheritedErasures(in: folder).filter { !found.contains($0) }
  }

  /// The erasures in the log, up to the first record that cannot be read.
  private func loggedErasures() throws -> [UserID] {
    var erased: [UserID] = []
    do {
      try log.verifyAll(progress: nil) { record in
        guard let event = record.event, event.type == UserErased.schema.name else { return }
        erased.append(try UserErased(cbor: event.clear).user)
      }
    } catch let error as StoreError where error.kind == .damaged {
      warn("The list is that of the keys, and cannot be checked against all of the log. \(error)")
    }
    return erased
  }
}
