import TallybookFeatureKit

/// What staff review: the posts and comments that readers report, and those that are hidden.
struct ModerationQueue {
  enum List: String, TextCoded, TableKey {
    case reported, hidden
  }

  /// A post or a comment, with its log position.
  struct Subject: Row {
    let position: Int
    let post: PostID
    let comment: CommentID?
    let feed: FeedID
    /// The user whose erasure removes the subject. Nil for news.
    let owner: UserID?
  }

  private struct Report: Row {
    let reason: String?
  }

  private(set) var subjects: Table<Pair<List, Int>, Subject>
  private(set) var sizes: Counter<List>
  private var reports: Table<Pair<Int, UserID>, Report>
  private(set) var reportCounts: Counter<Int>
  private var byReporter: KeySet<Pair<UserID, Int>>
  /// Each reported version of a subject, keyed by the subject and the position of that version's first
  /// report.
  private var evidence: Table<Pair<Int, Int>, ReportedVersion>
  private var byOwner: KeySet<Pair<UserID, Int>>

  init(_ tables: inout Tables) {
    subjects = tables.table("moderation")
    sizes = tables.table("moderation.sizes")
    reports = tables.table("reports")
    reportCounts = tables.table("reports.counts")
    byReporter = tables.table("reports.users")
    evidence = tables.table("reports.evidence")
    byOwner = tables.table("reports.owners")
  }

  func hasReport(of position: Int, by user: UserID) throws -> Bool {
    try reports.contains(Pair(position, user))
  }

  /// The reasons that the first `limit` reports give.
  func reasons(for position: Int, limit: Int) throws -> [String] {
    try reports.rows(in: .under(position), limit: limit).compactMap(\.value.reason)
  }

  /// The first `limit` versions that were reported, in order.
  func versions(of position: Int, limit: Int) throws -> [ReportedVersion] {
    try evidence.rows(in: .under(position), limit: limit).map(\.value)
  }

  func lastVersion(of position: Int) throws -> ReportedVersion? {
    try evidence.last(in: .under(position))?.value
  }

  mutating func report(
    _ subject: Subject, saying version: ReportedVersion, by user: UserID, for reason: String?, _ stamp: Stamp
  ) throws {
    try add(subject, to: .reported)
    if try !hasReport(of: subject.position, by: user) { try reportCounts.add(1, to: subject.position) }
    try reports.put(Report(reason: reason), at: Pair(subject.position, user))
    try byReporter.insert(Pair(user, subject.position))
    if let owner = subject.owner { try byOwner.insert(Pair(owner, subject.position)) }
    if try lastVersion(of: subject.position) != version {
      try evidence.put(version, at: Pair(subject.position, stamp.position))
    }
  }

  mutating func listAsHidden(_ subject: Subject) throws { try add(subject, to: .hidden) }

  /// Removes a subject from the reported and hidden lists, and drops its reports.
  mutating func close(_ position: Int) throws {
    try reports.forEach(in: .under(position)) { key, _ in
      try withdrawReport(of: position, by: key.second)
    }
    try remove(position, from: .hidden)
  }

  /// Records that a subject was deleted. Reports that staff have not handled are kept, so that deleting
  /// cannot destroy the evidence.
  mutating func noteDeletion(of position: Int, keepingReports: Bool) throws {
    if keepingReports { try remove(position, from: .hidden) } else { try close(position) }
  }

  mutating func erase(_ user: UserID) throws {
    try byReporter.forEach(in: .under(user)) { key, _ in try withdrawReport(of: key.second, by: user) }
    try byOwner.forEach(in: .under(user)) { key, _ in try close(key.second) }
  }

  private mutating func withdrawReport(of position: Int, by user: UserID) throws {
    try reports.remove(Pair(position, user))
    try byReporter.remove(Pair(user, position))
    try reportCounts.add(-1, to: position)
    guard try reportCounts.sum(position) == 0 else { return }
    if let owner = try subjects[Pair(.reported, position)]?.owner {
      try byOwner.remove(Pair(owner, position))
    }
    try evidence.removeAll(in: .under(position))
    try remove(position, from: .reported)
  }

  private mutating func add(_ subject: Subject, to list: List) throws {
    guard try !subjects.contains(Pair(list, subject.position)) else { return }
    try subjects.put(subject, at: Pair(list, subject.position))
    try sizes.add(1, to: list)
  }

  private mutating func remove(_ position: Int, from list: List) throws {
    if try subjects.take(Pair(list, position)) != nil { try sizes.add(-1, to: list) }
  }
}

extension ReportedVersion: TableValue {}
