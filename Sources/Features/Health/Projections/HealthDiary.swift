import TallybookAccounts
import TallybookFeatureKit

/// Each user's days and reports, and everything derived from them: points, summary blocks and challenge
/// standings.
package struct HealthDiary: Projection {
  package static let name = "health"
  package static let version = 3

  private var days: Table<Pair<UserID, LocalDate>, DayRow>
  /// The users who have reported on each day, keyed by `ReportShard`. A change of rates rescores these.
  private var reporters: KeySet<Pair<Int, UserID>>
  /// Keyed by the user and the block's first day.
  private(set) var blocks: Table<Pair<UserID, LocalDate>, SummaryBlock>
  /// Has a single row.
  private var schedules: Table<Int, RateSchedule>
  /// Has a single row while the boards lag behind the schedule, and is otherwise empty.
  private var rescorings: Table<Int, Rescoring>
  private(set) var workouts: WorkoutLog
  private(set) var samples: SampleArchive
  var challenges: ChallengeTables
  package private(set) var board: Board

  package init(_ tables: inout Tables) {
    days = tables.owned("days")
    reporters = tables.table("reporters")
    blocks = tables.owned("seasons")
    schedules = tables.table("rates")
    rescorings = tables.table("rescoring")
    workouts = WorkoutLog(&tables)
    samples = SampleArchive(&tables)
    challenges = ChallengeTables(&tables)
    board = Board(&tables)
  }

  package static func fold(_ on: Folds<HealthDiary>) {
    on(ActivityStated.self) { diary, event, stamp in
      try diary.change(event.date, of: event.user, stamp) { day in
        for (metric, total) in event.totals { day.reports.stated[amount: metric] = total }
        day.statedAt.note(event.totals.keys, at: stamp.at)
      }
    }
    on(ScoringChanged.self) { diary, event, _ in try diary.setRates(event.millionths, from: event.from) }
    on.inSteps(ScoringChanged.self) { diary, event, stamp in
      guard event.gradual != true, let pass = try diary.rescoring else { return false }
      try diary.rescore(through: diary.endOfSlice(of: pass), stamp)
      return true
    }
    on(ScoringApplied.self) { diary, event, stamp in
      try diary.rescore(through: event.through.map { ReportShard($0, number: event.shard ?? 0) }, stamp)
    }

    on(WorkoutLogged.self) { try $0.replace($1.workout, of: $1.user, with: Workout($1), $2) }
    on(WorkoutAmended.self) { diary, event, stamp in
      guard let old = try diary.workouts.workout(event.workout, of: event.user) else { return }
      try diary.replace(event.workout, of: event.user, with: old.amended(by: event, at: stamp.at), stamp)
    }
    on(WorkoutDeleted.self) { try $0.replace($1.workout, of: $1.user, with: nil, $2) }

    on(SamplesRecorded.self) { try $0.credit($0.samples.record($1), to: $1.user, $2) }
    on(SamplesMoved.self) { try $0.credit($0.samples.move($1), to: $1.user, $2) }
    on(SamplesDeleted.self) { try $0.credit($0.samples.delete($1.samples, of: $1.user), to: $1.user, $2) }
    on(SourcesRanked.self) { diary, event, stamp in
      try diary.samples.rank(event.sources, of: event.user, stamp)
      guard event.gradual != true else { return }
      try diary.credit(diary.samples.remerge(.max, of: event.user, stamp), to: event.user, stamp)
    }
    on(SourcesMerged.self) { try $0.credit($0.samples.remerge($1.days, of: $1.user, $2), to: $1.user, $2) }

    on(UserUpdated.self) { diary, event, _ in
      guard let visibility = event.healthVisibility else { return }
      try diary.board.setHidden(visibility.value == .nobody, for: event.user)
    }
    foldChallenges(on)
  }

  package mutating func erase(_ user: UserID) throws {
    try days.forEach(in: .under(user)) { key, _ in
      try reporters.remove(Pair(ReportShard(key.second, of: user).ordinal, user))
    }
    try samples.erase(user)
    try workouts.erase(user)
    try challenges.erase(user)
  }

  var schedule: RateSchedule {
    get throws { try schedules[0] ?? RateSchedule() }
  }

  var rescoring: Rescoring? {
    get throws { try rescorings[0] }
  }

  /// The first day on which the boards may not follow the schedule yet.
  var firstUnscoredDay: LocalDate? {
    get throws {
      guard let pass = try rescoring else { return nil }
      return min(pass.next.date, try Rescoring(from: pass.new, to: schedule)?.next.date ?? pass.next.date)
    }
  }

  /// The shard that ends the next slice of a pass; nil if all the rest fits into that slice.
  func endOfSlice(of pass: Rescoring) throws -> ReportShard? {
    var (count, last) = (0, pass.next)
    for range in pass.remainder() where count <= Rescoring.sliceSize {
      try reporters.scan(range) { key, _ in
        (count, last) = (count + 1, ReportShard(ordinal: key.first))
        return count <= Rescoring.sliceSize
      }
    }
    guard count > Rescoring.sliceSize else { return nil }
    // If possible, end the slice between two days, so that its event does not hint at who reported.
    let eve = ReportShard.last(of: last.date.advanced(by: -1))
    return try pass.remainder(through: eve).contains { try reporters.first(in: $0) != nil } ? eve : last
  }

  func day(_ date: LocalDate, of user: UserID) throws -> DayReports {
    try row(date, of: user).reports
  }

  func row(_ date: LocalDate, of user: UserID) throws -> DayRow { try days[Pair(user, date)] ?? DayRow() }

  /// The days that have reports, in order.
  func reportedDays(_ dates: ClosedRange<LocalDate>, of user: UserID) throws -> [(
    date: LocalDate, day: DayReports
  )] {
    try days.rows(in: .under(user, from: dates.lowerBound, through: dates.upperBound))
      .compactMap { $1.reports == DayReports() ? nil : ($0.second, $1.reports) }
  }

  private mutating func change(
    _ date: LocalDate, of user: UserID, _ stamp: Stamp, _ edit: (inout DayRow) -> Void
  ) throws {
    var changes = try challenges.changes(of: user)
    try change(date, of: user, stamp, notingIn: &changes, edit)
    try challenges.apply(changes, to: user, stamp)
  }

  /// Changes a day's reports, and updates everything derived from that day. Every report goes through here.
  private mutating func change(
    _ date: LocalDate, of user: UserID, _ stamp: Stamp, notingIn changes: inout ChallengeTables.DayChanges,
    _ edit: (inout DayRow) -> Void
  ) throws {
    let stored = try row(date, of: user)
    var edited = stored
    edit(&edited)
    guard edited != stored else { return }
    try days.put(edited == DayRow() ? nil : edited, at: Pair(user, date))

    let (old, new, empty) = (stored.reports, edited.reports, DayReports())
    guard new != old else { return }
    if old == empty || new == empty {
      try reporters.put(new == empty ? nil : Present(), at: Pair(ReportShard(date, of: user).ordinal, user))
    }

    let dates = SummaryBlock.dates(around: date)
    var block = try blocks[Pair(user, dates.lowerBound)] ?? SummaryBlock()
    if block.losesBest(on: date, to: new) {
      block = try reportedDays(dates, of: user).reduce(into: SummaryBlock()) {
        $0.change($1.date, from: empty, to: $1.day)
      }
    } else {
      block.change(date, from: old, to: new)
    }
    try blocks.put(block == SummaryBlock() ? nil : block, at: Pair(user, dates.lowerBound))

    let rates = try rescoring?.rates(on: date, of: user) ?? schedule[date]
    try board.add(rates.points(for: new) - rates.points(for: old), to: user, on: date, stamp)
    changes.note(date, from: old, to: new)
  }

  private mutating func replace(_ id: WorkoutID, of user: UserID, with new: Workout?, _ stamp: Stamp) throws {
    let old = try workouts.replace(id, of: user, with: new)
    if let old, old.date != new?.date {
      try change(old.date, of: user, stamp) { old.add(to: &$0.reports, sign: -1) }
    }
    guard let new else { return }
    try change(new.date, of: user, stamp) { day in
      if let old, old.date == new.date { old.add(to: &day.reports, sign: -1) }
      new.add(to: &day.reports, sign: 1)
    }
  }

  private mutating func credit(_ gains: SampleArchive.Gains, to user: UserID, _ stamp: Stamp) throws {
    var changes = try challenges.changes(of: user)
    for (date, gain) in gains.sorted(by: { $0.key < $1.key }) {
      try change(date, of: user, stamp, notingIn: &changes) { day in
        for metric in HealthMetric.all { day.reports.sampled[metric] += gain[metric] }
      }
    }
    try challenges.apply(changes, to: user, stamp)
  }

  /// If a rescoring pass is running, that pass finishes first, and another pass follows it.
  private mutating func setRates(_ millionths: [HealthMetric: Int], from first: LocalDate) throws {
    let old = try schedule
    let new = old.replacing(millionths, from: first)
    try schedules.put(new == RateSchedule() ? nil : new, at: 0)
    if try rescoring == nil { try rescorings.put(Rescoring(from: old, to: new), at: 0) }
  }

  /// Advances the running pass through the shard `end`, or finishes the pass if `end` is nil.
  private mutating func rescore(through end: ReportShard?, _ stamp: Stamp) throws {
    guard var pass = try rescoring else { return }
    for range in pass.remainder(through: end) {
      for (key, _) in try reporters.rows(in: range) {
        let date = ReportShard(ordinal: key.first).date
        let day = try day(date, of: key.second)
        let gain = pass.new[date].points(for: day) - pass.old[date].points(for: day)
        try board.add(gain, to: key.second, on: date, stamp)
      }
    }
    guard let end else { return try rescorings.put(Rescoring(from: pass.new, to: schedule), at: 0) }
    pass.next = max(pass.next, ReportShard(ordinal: end.ordinal + 1))
    try rescorings.put(pass, at: 0)
  }
}

extension Context {
  package var health: HealthDiary { view() }
}
