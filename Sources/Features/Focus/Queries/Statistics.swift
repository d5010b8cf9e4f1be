import TallybookAccounts
import TallybookFeatureKit

extension PomodorosQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<PomodoroSummary> {
    let (user, dates) = try context.period(of: user, from: from, to: to)
    let view = context.pomodoros
    return try page(
      of: view.timeline, in: view.stretch(around: dates, of: user),
      total: view.total(on: dates, of: user).started
    ) { _, pomodoro in
      guard dates.contains(pomodoro.date) else { return nil }
      return PomodoroSummary(
        pomodoro: pomodoro.id, start: pomodoro.start, end: pomodoro.end, minutes: pomodoro.minutes,
        task: pomodoro.task, title: try context.focusTasks.title(of: pomodoro.task, of: user),
        outcome: pomodoro.outcome, internal: pomodoro.work.internal, external: pomodoro.work.external,
        note: pomodoro.note)
    }
  }
}

extension FocusStatsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> FocusStats {
    let (user, dates) = try context.period(of: user, from: from, to: to)
    let (first, last) = (dates.lowerBound, dates.upperBound)

    var days = [FocusCounts](repeating: .zero, count: dates.count)
    var hours = [FocusCounts](repeating: .zero, count: 24)
    var weekdays = [FocusCounts](repeating: .zero, count: 7)
    for (key, counts) in try context.pomodoros.hours.rows(in: .under(user, from: first, through: last)) {
      days[first.distance(to: key.second)] += counts
      hours[key.third] += counts
      weekdays[key.second.weekday] += counts
    }

    var tasksByDay: [LocalDate: Int] = [:]
    var estimates = FocusEstimates(
      tasks: 0, estimated: 0, actual: 0, exact: 0, underestimated: 0, overestimated: 0)
    for (key, _) in try context.focusTasks.completions.rows(in: .under(user, from: first, through: last)) {
      tasksByDay[key.second, default: 0] += 1
      guard let estimate = try context.focusTasks.tasks[Pair(user, key.third)]?.estimate else { continue }
      estimates.add(estimate, actual: try context.pomodoros.work(on: key.third, of: user).pomodoros)
    }

    let total = weekdays.reduce(.zero, +)
    let productive = hours.indices.filter { hours[$0].pomodoros > 0 }
      .sorted { (hours[$1].pomodoros, $0) < (hours[$0].pomodoros, $1) }
    return FocusStats(
      pomodoros: total.pomodoros, abandoned: total.abandoned, minutes: total.minutes,
      tasksCompleted: tasksByDay.values.reduce(0, +), internal: total.internal, external: total.external,
      productiveHours: Array(productive.prefix(3)),
      days: zip(dates, days).map {
        FocusDay(
          date: $0, pomodoros: $1.pomodoros, internal: $1.internal, external: $1.external,
          tasksCompleted: tasksByDay[$0] ?? 0)
      },
      hours: hours.enumerated().map {
        FocusHour(hour: $0, pomodoros: $1.pomodoros, internal: $1.internal, external: $1.external)
      },
      weekdays: zip(DayOfWeek.allCases, weekdays).map {
        FocusWeekday(weekday: $0, pomodoros: $1.pomodoros, internal: $1.internal, external: $1.external)
      },
      estimates: estimates)
  }
}

extension FocusEstimates {
  fileprivate mutating func add(_ estimate: Int, actual taken: Int) {
    tasks += 1
    estimated += estimate
    actual += taken
    exact += taken == estimate ? 1 : 0
    underestimated += taken > estimate ? 1 : 0
    overestimated += taken < estimate ? 1 : 0
  }
}

extension Context {
  /// The user and the days that a statistics query asks for. An invalid range is refused before the
  /// permission is checked.
  fileprivate func period(of named: UserID?, from: LocalDate?, to: LocalDate?) throws -> (
    UserID, ClosedRange<LocalDate>
  ) {
    let known = try (named ?? caller.user).flatMap { try userExists($0) ? $0 : nil }
    let dates = try ClosedRange(from: from, to: to, orLast: 30, today: today(for: known))
    return (try owner(named), dates)
  }
}
