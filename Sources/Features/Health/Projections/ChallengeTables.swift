import TallybookAccounts
import TallybookFeatureKit

struct Challenge: Row {
  /// The goal and rules that a challenge's members accept.
  struct Terms: Row {
    let metric: HealthMetric
    let dailyTarget: Amount
    let from: LocalDate
    let to: LocalDate

    func isMet(by day: DayReports) -> Bool { day.value(of: metric) >= dailyTarget }
  }

  let creator: UserID?
  let terms: Terms
  let audience: ChallengeAudience
  /// The log position at which the challenge was created.
  let position: Int

  /// The list that shows the challenge: the public list, or the list for its creator's friends.
  var list: String { audience == .everyone ? Self.openList : creator?.rawValue ?? Self.openList }

  static let openList = ""
}

/// Challenges, and on how many days each member has met the goal.
///
/// The terms are sealed under the key of the user who runs the challenge, so a replay cannot read them once
/// that user is erased. Ids, titles and members are therefore stored apart from the terms, and a handover
/// recomputes everything else.
struct ChallengeTables {
  private struct Title: Row {
    let text: String
    let author: UserID?
  }

  /// The days that one event changes for a user, in order, so that each of the user's challenges is updated
  /// once.
  struct DayChanges {
    fileprivate let isWanted: Bool
    fileprivate var byMetric: [HealthMetric: [(date: LocalDate, old: Amount, new: Amount)]] = [:]

    mutating func note(_ date: LocalDate, from old: DayReports, to new: DayReports) {
      guard isWanted else { return }
      for metric in HealthMetric.all where old.value(of: metric) != new.value(of: metric) {
        byMetric[metric, default: []].append((date, old.value(of: metric), new.value(of: metric)))
      }
    }
  }

  /// The most challenges that a user may be in, and that a member may run.
  static let limit = 1000

  /// Replaces a title whose author has been erased.
  private static let untitled = "Untitled challenge"

  private(set) var all: Table<ChallengeID, Challenge>
  /// The position at which each id was taken. The row stays after the challenge is deleted.
  private(set) var ids: Table<ChallengeID, Int>
  private(set) var lists: Table<Pair<String, Int>, ChallengeID>
  private(set) var listSizes: Counter<String>
  private var creators: Table<ChallengeID, UserID>
  private var created: KeySet<Pair<UserID, ChallengeID>>
  private var titles: Table<ChallengeID, Title>
  private var titled: KeySet<Pair<UserID, ChallengeID>>
  private(set) var members: Memberships<ChallengeID>
  /// Keyed by the challenge's last day, so that a report skips the challenges that ended before the reported
  /// day.
  private(set) var memberships: Table<Triple<UserID, LocalDate, ChallengeID>, Challenge.Terms>
  private(set) var membershipCounts: Counter<UserID>
  /// Each score is the number of days met plus one, since a ranking drops a score of zero.
  private(set) var standings: Ranking<ChallengeID>

  init(_ tables: inout Tables) {
    all = tables.table("challenges")
    ids = tables.table("challenge-ids")
    lists = tables.table("challenge-lists")
    listSizes = tables.table("challenge-list-sizes")
    creators = tables.table("challenge-creators")
    created = tables.owned("created-challenges")
    titles = tables.table("challenge-titles")
    titled = tables.owned("titled-challenges")
    members = Memberships("challenge-members", &tables)
    memberships = tables.owned("memberships")
    membershipCounts = tables.owned("membership-counts")
    standings = Ranking("challenge-standings", &tables)
  }

  func title(of id: ChallengeID) throws -> String { try titles[id]?.text ?? Self.untitled }

  func challenges(runBy user: UserID) throws -> [ChallengeID] {
    try created.rows(in: .under(user)).map(\.key.second)
  }

  /// Nil for someone who has not joined.
  func daysMet(by user: UserID, in id: ChallengeID) throws -> Int? {
    try standings.standing(of: user, in: id).map { $0.score - 1 }
  }

  mutating func create(_ event: ChallengeCreated, _ stamp: Stamp) throws {
    try ids.put(stamp.position, at: event.challenge)
    try retitle(event.challenge, to: event.title, by: event.creator)
    let terms = Challenge.Terms(
      metric: event.metric, dailyTarget: event.dailyTarget, from: event.from, to: event.to)
    try state(
      event.challenge, terms: stamp.isBlank ? nil : terms, audience: event.audience, by: event.creator)
  }

  /// Replaces a challenge's terms and its owner, and clears the standings of all its members.
  mutating func state(
    _ id: ChallengeID, terms: Challenge.Terms?, audience: ChallengeAudience, by creator: UserID?
  ) throws {
    try withdrawTerms(of: id)
    try creators.put(creator, at: id)
    if let creator { try created.insert(Pair(creator, id)) }
    guard let terms, let position = try ids[id] else { return }
    let challenge = Challenge(creator: creator, terms: terms, audience: audience, position: position)
    try all.put(challenge, at: id)
    try lists.put(id, at: Pair(challenge.list, position))
    try listSizes.add(1, to: challenge.list)
  }

  /// Sets the title, or removes it if `text` is nil.
  mutating func retitle(_ id: ChallengeID, to text: String?, by author: UserID?) throws {
    if let old = try titles[id]?.author { try titled.remove(Pair(old, id)) }
    try titles.put(text.map { Title(text: $0, author: author) }, at: id)
    if let author { try titled.insert(Pair(author, id)) }
  }

  mutating func remove(_ id: ChallengeID) throws {
    try withdrawTerms(of: id)
    try retitle(id, to: nil, by: nil)
    try members.removeAll(from: id)
  }

  mutating func join(_ id: ChallengeID, _ user: UserID, _ stamp: Stamp) throws {
    try members.add(user, to: id, stamp)
  }

  /// Computes a member's standing, as of the position at which the member joined.
  mutating func rank(_ user: UserID, in id: ChallengeID, on terms: Challenge.Terms, daysMet: Int, since: Int)
    throws
  {
    try memberships.put(terms, at: Triple(user, terms.to, id))
    try membershipCounts.add(1, to: user)
    try standings.add(daysMet + 1, to: user, in: id, at: since)
  }

  mutating func leave(_ id: ChallengeID, _ user: UserID) throws {
    try unrank(user, in: id)
    try members.remove(user, from: id)
  }

  func changes(of user: UserID) throws -> DayChanges {
    DayChanges(isWanted: try membershipCounts.contains(user))
  }

  mutating func apply(_ changes: DayChanges, to user: UserID, _ stamp: Stamp) throws {
    guard changes.isWanted, let first = changes.byMetric.values.compactMap({ $0.first?.date }).min() else {
      return
    }
    for (key, terms) in try memberships.rows(in: .under(user, from: first)) {
      guard let days = changes.byMetric[terms.metric] else { continue }
      var (won, lost) = (0, 0)
      for day in days[
        days.partitionPoint { $0.date >= terms.from }..<days.partitionPoint { $0.date > terms.to }]
      {
        let (wasMet, isMet) = (day.old >= terms.dailyTarget, day.new >= terms.dailyTarget)
        if isMet, !wasMet { won += 1 } else if wasMet, !isMet { lost += 1 }
      }
      for change in [won, -lost] where change != 0 {
        try standings.add(change, to: user, in: key.third, at: stamp.position)
      }
    }
  }

  /// A challenge that the user still runs has found no successor, so it is deleted with the user.
  mutating func erase(_ user: UserID) throws {
    for id in try challenges(runBy: user) { try remove(id) }
    try titled.forEach(in: .under(user)) { key, _ in try titles.remove(key.second) }
    try members.erase(user)
  }

  private mutating func unrank(_ user: UserID, in id: ChallengeID) throws {
    guard let challenge = try all[id] else { return }
    try standings.remove(user, from: id)
    try memberships.remove(Triple(user, challenge.terms.to, id))
    try membershipCounts.add(-1, to: user)
  }

  private mutating func withdrawTerms(of id: ChallengeID) throws {
    for member in try members.bySeniority(in: id) { try unrank(member.user, in: id) }
    if let creator = try creators.take(id) { try created.remove(Pair(creator, id)) }
    guard let challenge = try all.take(id) else { return }
    try lists.remove(Pair(challenge.list, challenge.position))
    try listSizes.add(-1, to: challenge.list)
  }
}

extension HealthDiary {
  static func foldChallenges(_ on: Folds<HealthDiary>) {
    on(ChallengeCreated.self) { diary, event, stamp in try diary.challenges.create(event, stamp) }
    on(ChallengeUpdated.self) { diary, event, _ in
      try diary.challenges.retitle(event.challenge, to: event.title, by: event.creator)
    }
    on(ChallengeRemoved.self) { diary, event, _ in try diary.challenges.remove(event.challenge) }
    on(ChallengeLeft.self) { diary, event, _ in try diary.challenges.leave(event.challenge, event.user) }
    on(ChallengeJoined.self) { diary, event, stamp in
      try diary.challenges.join(event.challenge, event.user, stamp)
      try diary.rank(event.user, in: event.challenge, since: stamp.position)
    }
    on(ChallengeHandedOver.self) { diary, event, stamp in
      let terms = Challenge.Terms(
        metric: event.metric, dailyTarget: event.dailyTarget, from: event.from, to: event.to)
      try diary.challenges.state(
        event.challenge, terms: stamp.isBlank ? nil : terms, audience: event.audience, by: event.creator)
      for member in try diary.challenges.members.bySeniority(in: event.challenge) {
        try diary.rank(member.user, in: event.challenge, since: member.since)
      }
    }
  }

  private mutating func rank(_ user: UserID, in id: ChallengeID, since position: Int) throws {
    guard let terms = try challenges.all[id]?.terms else { return }
    let met = try reportedDays(terms.from...terms.to, of: user).count { terms.isMet(by: $0.day) }
    try challenges.rank(user, in: id, on: terms, daysMet: met, since: position)
  }
}
