/// How many users joined and were active, by day and week in UTC. A user is active on the day of any event that they
/// send. The counts name nobody, so they outlast an erasure, as the senders and times in the log do.
package struct UserActivity {
  private enum Count: String, TableKey {
    case joined
    case day
    case week
    /// By the Monday of the week of joining, and the number of weeks since.
    case cohort
  }

  /// The Monday of the week in which each user joined.
  private var cohorts: Table<UserID, LocalDate>
  /// By user and Monday, a bit for each day. Events may come in any order of time.
  private var days: Table<Pair<UserID, LocalDate>, Int>
  private var counts: Counter<Triple<Count, LocalDate, Int>>

  init(_ tables: inout Tables) {
    cohorts = tables.owned("cohorts")
    days = tables.owned("days")
    counts = tables.table("counts")
  }

  mutating func noteJoining(of user: UserID, on day: LocalDate) throws {
    try cohorts.put(day.monday, at: user)
    try counts.add(1, to: Triple(.joined, day, 0))
  }

  mutating func note(_ user: UserID, activeOn day: LocalDate) throws {
    let (week, bit) = (day.monday, 1 << day.weekday)
    let known = try days.sum(Pair(user, week))
    guard known & bit == 0 else { return }
    try days.put(known | bit, at: Pair(user, week))
    try counts.add(1, to: Triple(.day, day, 0))
    guard known == 0 else { return }
    try counts.add(1, to: Triple(.week, week, 0))
    if let cohort = try cohorts[user], cohort <= week {
      try counts.add(1, to: Triple(.cohort, cohort, cohort.distance(to: week) / 7))
    }
  }

  package func joined(on day: LocalDate) throws -> Int { try counts.sum(Triple(.joined, day, 0)) }

  package func joined(inWeekOf monday: LocalDate) throws -> Int {
    try (0..<7).reduce(0) { try $0 + joined(on: monday.advanced(by: $1)) }
  }

  package func active(on day: LocalDate) throws -> Int { try counts.sum(Triple(.day, day, 0)) }

  package func active(inWeekOf monday: LocalDate) throws -> Int { try counts.sum(Triple(.week, monday, 0)) }

  /// How many of the users who joined in one week were active a given number of weeks later.
  package func active(ofCohort monday: LocalDate, after weeks: Int) throws -> Int {
    try counts.sum(Triple(.cohort, monday, weeks))
  }
}
