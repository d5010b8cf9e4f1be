/// A store's `purged` file: how many of the log's erasures each step of the purge has covered.
///
/// The pending work is derived from the log, so an erasure writes nothing here and a crash cannot lose a
/// pending purge. If the file is lost or damaged, the purge runs again.
package struct PurgeRecord {
  private static let file = "purged"
  /// The pause after a purge lasts this many times as long as the purge, so purging takes at most 10% of the time.
  private static let restFactor = 9
  private static let longestRest = Duration.seconds(3600)

  /// How many erasures the log holds.
  let erasures: Int
  private var covered: [String: Int] = [:]
  /// The pause after the last purge, in milliseconds of the system clock, which all processes share.
  private var rest = 0..<0

  /// Also catches the views up with the log, in memory.
  package init(of store: Store) throws {
    // The file is read first, so that it is not ahead of the views.
    let json = store.folder.text(of: Self.file).flatMap { try? JSON(parsing: $0) }
    erasures = try store.views.read { views, _ in try views.core.erased }
    for step in json?["steps"]?.members ?? [] {
      // A count that the log has not reached is from another history.
      covered[step.name] = step.value.integer.flatMap { (0...erasures).contains($0) ? $0 : nil } ?? 0
    }
    if let start = json?["ended"]?.integer, let end = json?["restsUntil"]?.integer, start <= end {
      rest = start..<end
    }
  }

  /// What `status` shows; nil if no purge is pending.
  package var status: JSON? {
    let pending = erasures - (covered.values.min() ?? 0)
    guard pending > 0 else { return nil }
    let left = covered.filter { $0.value < erasures }.keys.sorted()
    return [
      "pendingErasures": JSON(pending),
      "left": .string(left.count == covered.count ? "all" : left.joined(separator: ", ")),
    ]
  }

  /// Whether the pause after the last purge is still running. Setting the clock back ends the pause.
  var isResting: Bool { rest.contains(Timestamp.now.milliseconds) }

  /// The steps that have covered fewer than `count` erasures, or have failed since.
  func owed(of steps: [PurgeStep], upTo count: Int, in store: Store) -> [PurgeStep] {
    steps.filter { covered[$0.name, default: 0] < count || $0.needsRetry(store) }
  }

  /// Durably records that some steps have covered `count` erasures, and starts the pause before the next
  /// purge.
  mutating func save(
    done: [PurgeStep], of steps: [PurgeStep], upTo count: Int, after duration: Duration, in folder: Folder
  ) throws {
    covered = Dictionary(uniqueKeysWithValues: steps.map { ($0.name, covered[$0.name, default: 0]) })
    for step in done { covered[step.name] = count }
    let now = Timestamp.now.milliseconds
    rest = now..<now + Int(min(duration * Self.restFactor, Self.longestRest) / .milliseconds(1))
    let json: JSON = [
      "steps": .object(covered.sorted(by: <).map { JSON.Member($0, JSON($1)) }),
      "ended": JSON(rest.lowerBound), "restsUntil": JSON(rest.upperBound),
    ]
    try folder.replace(Self.file, with: "\(json)\n")
  }
}
