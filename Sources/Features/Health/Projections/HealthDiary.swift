import TallybookAccounts
import TallybookFeatureKit

/// Each user's days, the reports behind them, and all that follows from them: points, seasons and challenges.
package struct HealthDiary: Projection {
  package static let name = "health"
  package static let version = 2

  private var days: Table<Pair<UserID, LocalDate>, DayRow>
  /// Who has reported on each day: whom new rates touch.
  private var reporters: KeySet<Pair<LocalDate, UserID>>
  /// By their first day.
  private(set) var seasons: Table<Pair<UserID, LocalDate>, Season>
  /// One row.
  private var schedules: Table<Int, RateSchedule>
  private(set) var workouts: WorkoutLog
  private(set) var samples: SampleArchive
  var challenges: ChallengeBook
  package private(set) var board: Board

  package init(_ tables: inout Tables) {
    days = tables.owned("days")
    reporters = tables.table("reporters")
    seasons = tables.owned("seasons")
    schedules = tables.table("rates")
    workouts = WorkoutLog(&tables)
    samples = SampleArchive(&tables)
    challenges = ChallengeBook(&tables)
    board = Board(&tables)
  }

  package static func fold(_ on: Folds<HealthDiary>) {
    on(ActivityStated.self) { diary, event, stamp in
      try diary.change(event.date, of: event.user, stamp) { day in
        for (metric, total) in event.totals { day.reports.stated[amount: metric] = total }
        day.statedAt.note(event.totals.keys, at: stamp.at)
      }
    }
    on(ScoringChanged.self) { diary, event, stamp in try diary.rescore(event, stamp) }

    on(WorkoutLogged.self) { try $0.replace($1.workout, of: $1.user, with: Workout($1), $2) }
    on(WorkoutAmended.self) { diary, event, stamp in
      guard let old = try diary.workouts.workout(event.workout, of: event.user) else { return }
      try diary.replace(event.workout, of: event.user, with: old.amended(by: event, at: stamp.at), stamp)
    }
    on(WorkoutDeleted.self) { try $0.replace($1.workout, of: $1.user, with: nil, $2) }

    on(SamplesRecorded.self) { try $0.credit($0.samples.record($1), to: $1.user, $2) }
    on(SamplesMoved.self) { try $0.credit($0.samples.move($1), to: $1.user, $2) }
    on(SamplesDeleted.self) { try $0.credit($0.samples.delete($1.samples, of: $1.user), to: $1.user, $2) }
    on(SourcesRanked.self) { try $0.credit($0.samples.rank($1.sources, of: $1.user), to: $1.user, $2) }

    on(UserUpdated.self) { diary, event, _ in
      guard let visibility = event.healthVisibility else { return }
      try diary.board.setHidden(visibility.value == .nobody, for: event.user)
    }
    foldChallenges(on)
  }

  package mutating func erase(_ user: UserID) throws {
    for (key, _) in try days.rows(in: .under(user)) { try reporters.remove(Pair(key.second, user)) }
    try workouts.erase(user)
    try challenges.erase(user)
  }

  var schedule: RateSchedule {
    get throws { try schedules[0] ?? RateSchedule() }
  }

  func day(_ date: LocalDate, of user: UserID) throws -> DayReports {
    try row(date, of: user).reports
  }

  func row(_ date: LocalDate, of user: UserID) throws -> DayRow { try days[Pair(user, date)] ?? DayRow() }

  /// In order, without the empty ones.
  func reportedDays(_ dates: ClosedRange<LocalDate>, of user: UserID) throws -> [(
    date: LocalDate, day: DayReports
  )] {
    try days.rows(in: .under(user, from: dates.lowerBound, through: dates.upperBound))
      .compactMap { $1.reports == DayReports() ? nil : ($0.second, $1.reports) }
  }

  /// Every report comes through here, so that all which depends on a day follows it.
  private mutating func change(
    _ date: LocalDate, of user: UserID, _ stamp: Stamp, _ edit: (inout DayRow) -> Void
  ) throws {
    let stored = try row(date, of: user)
    var edited = stored
    edit(&edited)
    guard edited != stored else { return }
    try days.put(edited == DayRow() ? nil : edited, at: Pair(user, date))

    let (old, new, empty) = (stored.reports, edited.reports, DayReports())
    guard new != old else { return }
    if old == empty || new == empty {
      try reporters.put(new == empty ? nil : Present(), at: Pair(date, user))
    }

    let dates = Season.dates(around: date)
    var season = try seasons[Pair(user, dates.lowerBound)] ?? Season()
    if season.losesBest(on: date, to: new) {
      season = try reportedDays(dates, of: user).reduce(into: Season()) {
        $0.change($1.date, from: empty, to: $1.day)
      }
    } else {
      season.change(date, from: old, to: new)
    }
    try seasons.put(season == Season() ? nil : season, at: Pair(user, dates.lowerBound))

    let rates = try schedule[date]
    try board.add(rates.points(for: new) - rates.points(for: old), to: user, on: date, stamp)
    try challenges.change(date, of: user, from: old, to: new, stamp)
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
    for (date, gain) in gains.sorted(by: { $0.key < $1.key }) {
      try change(date, of: user, stamp) { day in
        for metric in HealthMetric.all { day.reports.sampled[metric] += gain[metric] }
      }
    }
  }

  private mutating func rescore(_ event: ScoringChanged, _ stamp: Stamp) throws {
    let old = try schedule
    let new = old.replacing(event.millionths, from: event.from)
    try schedules.put(new == RateSchedule() ? nil : new, at: 0)
    for (first, last) in new.differences(from: old) {
      let (before, after) = (old[first], new[first])
      var rest = KeyRange<Pair<LocalDate, UserID>>.firstParts(from: first, through: last)
      while case let keys = try reporters.rows(in: rest, limit: 1000).map(\.key), let final = keys.last {
        for key in keys {
          let day = try day(key.first, of: key.second)
          try board.add(
            after.points(for: day) - before.points(for: day), to: key.second, on: key.first, stamp)
        }
        rest = rest.resumed(after: final)
      }
    }
  }
}

extension Context {
  package var health: HealthDiary { view() }
}
