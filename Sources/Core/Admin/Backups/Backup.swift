import TallybookLog

/// A backup is a store without views: the log up to some head, and the keys as they were then.
extension Store {
  /// Makes a verified copy in a new folder while others go on writing. Gives its position.
  @discardableResult
  package func backUp(to path: String, progress: ProgressReport? = nil) throws -> Int {
    try Folder(path).checkIsOutside(folder)
    var position = 0
    try Folder(path).absolute.createAtomically(for: folder) { draft in
      // The cursors go first, so that none is ahead of the copy.
      try copyCursors(to: draft)
      try folder.copy(Self.inheritedErasuresFile, to: draft)
      let head = try locks.writer().holding(timeout: .seconds(60)) {
        try keys.copy(keys.count, to: draft.path(of: "keys"))
        return try log.read { try $0.head }
      }
      try log.copy(through: head.position, receipts: head.mark.receipts, to: draft["log"], progress: progress)
      try Store(at: draft.path, catalog: catalog).audit.verifyLogAndKeys()
      try draft["locks"].remove()
      position = head.position
    }
    return position
  }

  /// Makes a new store from a backup, and verifies it. Every erasure that is known is applied: those in the
  /// backup, even past `point`, and `erasures`.
  ///
  /// - Returns: The last position that was taken from the backup, and how many users were erased after it.
  package static func restore(
    _ backupPath: String, at path: String, upTo point: HistoryPoint? = nil, erasures: [UserID] = [],
    features: [Feature], progress: ProgressReport? = nil
  ) throws -> (position: Int, erased: Int) {
    let backup = Folder(backupPath).absolute
    guard backup.contains("log") else { throw StoreError(.missing, "There is no backup at \(backupPath).") }
    try Folder(path).checkIsOutside(backup)
    let log = try Log(in: backup["log"], readOnly: true)
    let keys = try KeyFile(at: backup.path(of: "keys"), store: log.storeID, readOnly: true)
    let (head, position) = try log.read { try ($0.head, point.map($0.endOfCommand) ?? $0.head.position) }
    if case .time(let time) = point, position == 0 {
      throw Refusal.notFound("unknown_position", "The backup holds nothing that was recorded by \(time).")
    }
    let known = try Set(erasures + keys.tombstones().map { UserID($0.user) } + inheritedErasures(in: backup))
      .sorted()

    var erased = 0
    try Folder(path).absolute.createAtomically(for: backup) { draft in
      try log.copy(through: position, receipts: head.mark.receipts, to: draft["log"], progress: progress)
      try keys.copy(keys.count, to: draft.path(of: "keys"))
      // A cursor past the end would name a history that the store does not have.
      if position == head.position { try backup.copy(CursorStore.name, to: draft) }
      erased = try Store(at: draft.path, features: features).finishRestore(erasing: known, progress: progress)
    }
    return (position, erased)
  }

  /// A backup of a node is needed most when its database is lost, so it does without the cursors then.
  private func copyCursors(to draft: Folder) throws {
    guard node != nil else { return try folder.copy(CursorStore.name, to: draft) }
    guard let all = try? cursors.all() else {
      return warn("The backup lacks the subscriptions' cursors, which the database did not give.")
    }
    try cursors.write(all, in: draft)
  }

  private func finishRestore(erasing known: [UserID], progress: ProgressReport?) throws -> Int {
    // With the keys gone first, no view ever holds what is to be erased.
    let doomed = Set(known.map(\.rawValue))
    try keys.destroy(keys.holders { doomed.contains($0.user) && !$0.isErased })
    try views.catchUp(progress: progress)
    let (enrolled, present, absent) = try views.read { views, _ in
      try (
        views.roster.enrolled, known.filter { try views.roster.slot(of: $0) != nil },
        known.filter { try !views.roster.knows($0) }
      )
    }
    try keys.truncate(to: enrolled)
    for reply in perform(try present.map { try Request(RepeatErasure(user: $0), Envelope(.operator)) }) {
      _ = try reply.get()
    }
    if !absent.isEmpty { try folder.write(absent.map { "\($0)\n" }.joined(), to: Self.inheritedErasuresFile) }
    try audit.verifyLogAndKeys()
    close()
    return present.count
  }
}

/// Erases a user whom the history that was left behind had erased. No edge can send it.
private struct RepeatErasure: Decidable {
  typealias Result = Void

  static let access = Access.operator
  static var schema: Schema { UserErased.schema }

  let user: UserID

  init(user: UserID) { self.user = user }
  init(cbor reader: inout ByteReader) throws { user = try UserErased(cbor: &reader).user }
  func write(cbor writer: inout ByteWriter) { UserErased(user: user).write(cbor: &writer) }

  func decide(in context: DecisionContext) throws { try context.emit(UserErased(user: user)) }
}

extension Folder {
  /// Inside a store, a copy would be swept away by a purge, or else outlast one with the keys that it holds.
  func checkIsOutside(_ store: Folder) throws {
    guard (absolute.parent.resolved.path + "/").hasPrefix(store.resolved.path + "/") else { return }
    throw Refusal.invalid("inside_store", "\(path) lies inside \(store.path). Choose a folder outside it.")
  }
}
