/// The state of a book, for monitoring.
public struct BookStatus: Sendable {
  /// A projection and its progress.
  public struct Projection: Sendable {
    /// The projection's name, which `rebuild` takes.
    public let name: String
    /// The position of the last event that the projection has folded.
    public let position: Int
    /// The position that a rebuild of the projection has reached, while any process runs such a rebuild.
    public let rebuiltTo: Int?
  }

  /// A durable subscription.
  public struct Subscription: Sendable {
    /// Its name.
    public let name: String
    /// How many events it has not processed yet.
    public let behind: Int
    /// Whether the handler is failing, or the cursor belongs to another history.
    public let isFailing: Bool
  }

  /// The position of the last event.
  public let position: Int
  /// The size of the store on the disk.
  public let bytes: Int
  /// Each projection, in the order of folding.
  public let projections: [Projection]
  /// Each subscription, by name.
  public let subscriptions: [Subscription]
  /// How many erasures wait for their purge.
  public let pendingErasures: Int
  /// When a backup last held the whole log; nil if no backup has been made.
  public let lastBackup: Timestamp?
  /// The time of the last audit of the log or of the views, whichever is older; nil unless both have been audited.
  public let lastAudit: Timestamp?
  /// The problems that need an operator, as sentences without paths or personal data. Empty when all is well.
  public let problems: [String]

  /// What `tally status` shows.
  package let json: JSON

  init(of store: Store) throws {
    let (details, notes) = (try store.status(), store.notes)
    position = details["position"]?.integer ?? 0
    bytes = (details["bytes"]?.members ?? []).reduce(0) { $0 + ($1.value.integer ?? 0) }
    projections = details.named("projections").map { name, entry in
      Projection(
        name: name, position: entry["position"]?.integer ?? 0, rebuiltTo: entry["rebuiltTo"]?.integer)
    }
    subscriptions = details.named("subscriptions").map { name, entry in
      Subscription(
        name: name, behind: entry["behind"]?.integer ?? 0,
        isFailing: entry["failure"] != nil || entry["problem"] != nil)
    }
    pendingErasures = details["purge"]?["pendingErasures"]?.integer ?? 0
    (lastBackup, lastAudit) = (notes[.backup]?.time, notes.lastAudit)
    problems = Self.problems(of: store, details: details, subscriptions: subscriptions)
    let additions = JSON(present: [
      "lastBackup": lastBackup.map { .string($0.description) },
      "lastAudit": lastAudit.map { .string($0.description) },
      "problems": problems.isEmpty ? .none : .array(problems.map { ["problem": .string($0)] }),
    ])
    json = .object((details.members ?? []) + (additions.members ?? []))
  }

  private static func problems(of store: Store, details: JSON, subscriptions: [Subscription]) -> [String] {
    var problems: [String] = []
    if store.isCommitFailing { problems.append("The last commit has failed. The log says why.") }
    if !store.folder.isBackup, !store.hasRoomToCopyViews {
      problems.append("The disk is nearly full. A purge, a rebuild or an audit may find no room.")
    }
    if details["node"]?["problem"] != nil { problems.append("This node cannot follow its database.") }
    for (name, entry) in details.named("projections") {
      guard let position = entry["failure"]?["position"]?.integer else { continue }
      problems.append("Projection '\(name)' cannot fold the event at position \(position).")
    }
    problems += subscriptions.filter(\.isFailing).map { "Subscription '\($0.name)' is failing." }
    problems += store.dueFailures.features.map { "Feature '\($0)' fails to do what is due." }
    if details["subscriptions"]?.elements?.count != subscriptions.count {
      problems.append("The cursors of the subscriptions cannot be read.")
    }
    let troubledBackups = (details["backups"]?.elements ?? []).filter { $0["problem"] != nil }
    if troubledBackups.contains(where: { $0["state"] == "pending" }) {
      problems.append(
        "A write to a backup has failed, so it may still hold an erased user's key. 'tally status' names it.")
    }
    if troubledBackups.contains(where: { $0["state"] != "pending" }) {
      problems.append(
        "A backup is out of reach, and may still hold an erased user's key. 'tally status' names it.")
    }
    return problems + [store.notes.backupFailure].compactMap { $0 } + store.notes.findings
  }
}

extension JSON {
  /// The entries of a list that have a name.
  fileprivate func named(_ list: String) -> [(name: String, entry: JSON)] {
    (self[list]?.elements ?? []).compactMap { entry in entry["name"]?.string.map { ($0, entry) } }
  }
}
