import TallybookLog

extension Store {
  /// Lists erasures that a restore was told of, of users whom its log does not hold.
  static let inheritedErasuresFile = "erasures"

  /// Every user that is known to be erased.
  package func erasures() throws -> [UserID] {
    // This finishes an erasure that a crash has cut short, where this build can fold the log.
    try? updateViews()
    let expected = try? readViews { views, _ in try views.roster.erased }
    var erased = try keys.tombstones().map { UserID($0.user) }
    // The list is needed most when the store is damaged, so the log makes up for what the keys have lost.
    if erased.count != expected { erased += try Set(loggedErasures()).subtracting(erased).sorted() }
    return try erased + Self.inheritedErasures(in: folder)
  }

  /// As far as the log can be read.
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

  static func inheritedErasures(in folder: Folder) throws -> [UserID] {
    guard folder.contains(inheritedErasuresFile) else { return [] }
    let file = try File(folder.path(of: inheritedErasuresFile), .read)
    return try file.read(upTo: file.size, at: 0).split(separator: 10).map {
      UserID(String(decoding: $0, as: UTF8.self))
    }
  }

  /// Leaves no byte of erased users' data in the store's files. LMDB keeps what was deleted in its free
  /// pages, so the views are copied row by row, and the snapshots give way to one of the copy.
  package func purge(progress: ProgressReport? = nil) throws {
    try updateViews(progress: progress)
    try maintaining {
      let live = try linkedGeneration()
      try checkCanWrite(live)
      let hadSnapshots = try dropSnapshots(except: []) > 0
      try scratchLock().holding(scratchFolder.remove)
      try replaceViews(progress: progress) {
        try build(in: $0, from: live, refolding: [], progress: progress)
      }
      try removeOtherGenerations()
      if hadSnapshots { try takeSnapshot() }
      // An interrupted purge may have removed the snapshots, and not flushed that.
      for folder in [folder, viewsFolder, snapshotsFolder] where folder.exists { try folder.flush() }
    }
  }

  /// Visits all that the log holds of a user: the events that they sent or that name them, without the
  /// personal fields that are only others', without what another user keeps to themselves, and without saying
  /// which moderator acted.
  package func export(_ user: UserID, through position: Int, _ visit: (ListedEvent) throws -> Void) throws {
    try listEvents(from: 1, through: position, filter: EventFilter(user: user)) { event in
      guard let plan = catalog.event(named: event.type, version: event.version) else {
        return try visit(event)
      }
      switch plan.readers {
      case .parties: break
      case .sender: guard event.actor == user else { return }
      case .owner: guard event.owners.contains(user) else { return }
      }
      var event = event
      // A sender who is no party to the event has acted for the community.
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
