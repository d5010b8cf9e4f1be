import TallybookAccounts
import TallybookEngine

/// Each user's pomodoros, their counts by hour and by task, and the board of completed ones.
package struct Pomodoros: Projection {
  package static let name = "pomodoros"
  package static let version = 1

  /// By their start and position. A user's never overlap.
  private(set) var timeline: Table<Triple<UserID, Timestamp, Int>, Pomodoro>
  private(set) var starts: Table<Pair<UserID, PomodoroID>, Timestamp>
  /// Those still running, by their end: for one user, and for `tick`.
  private(set) var running: Table<Pair<UserID, Timestamp>, PomodoroID>
  private(set) var due: Table<Pair<Timestamp, UserID>, PomodoroID>
  private(set) var hours: Table<Triple<UserID, LocalDate, Int>, FocusCounts>
  /// A pomodoro joins its task's counts once it stops running, which spares most interruptions a write.
  private var settled: Table<Pair<UserID, FocusTaskID>, FocusCounts>
  package private(set) var board: Board

  package init(_ tables: inout Tables) {
    timeline = tables.owned("timeline")
    starts = tables.owned("starts")
    running = tables.owned("running")
    due = tables.table("due")
    hours = tables.owned("hours")
    settled = tables.owned("settled")
    board = Board(isOptIn: true, &tables)
  }

  package static func fold(_ on: Folds<Pomodoros>) {
    on(UserUpdated.self) { view, event, _ in
      guard let visibility = event.focusVisibility else { return }
      try view.board.setHidden(visibility.value != .everyone, for: event.user)
    }
    on.unlessErased(PomodoroStarted.self) { view, event, stamp in
      let pomodoro = Pomodoro(
        id: event.pomodoro, task: event.task, position: stamp.position, start: stamp.at,
        minutes: event.minutes,
        date: event.date, hour: event.hour)
      try view.replace(nil, with: pomodoro, of: event.user, stamp)
    }
    on.unlessErased(PomodoroRecorded.self) { view, event, stamp in
      let pomodoro = Pomodoro(
        id: event.pomodoro, task: event.task, position: stamp.position, start: event.start,
        minutes: event.minutes, date: event.date, hour: event.hour, note: event.note, outcome: .completed)
      try view.replace(nil, with: pomodoro, of: event.user, stamp)
    }
    on.unlessErased(PomodoroInterrupted.self) { view, event, stamp in
      let one = event.kind == .internal ? FocusCounts(internal: 1) : FocusCounts(external: 1)
      try view.hours.update(Triple(event.user, event.date, event.hour), from: .zero) { $0 += one }
      try view.change(event.pomodoro, of: event.user, stamp) {
        $0.internal += one.internal
        $0.external += one.external
      }
    }
    on(PomodoroCompleted.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) { $0.outcome = .completed }
    }
    on(PomodoroAbandoned.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) {
        $0.outcome = .abandoned
        $0.abandoned = stamp.at
      }
    }
    on(BreakEnded.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) { $0.breakEnded = stamp.at }
    }
  }

  package mutating func erase(_ user: UserID) throws {
    for (key, _) in try running.rows(in: .under(user)) { try due.remove(Pair(key.second, user)) }
  }

  /// An erased user's pomodoro is absent in a replay, and then nothing changes.
  private mutating func change(
    _ id: PomodoroID, of user: UserID, _ stamp: Stamp, _ edit: (inout Pomodoro) -> Void
  ) throws {
    guard let old = try pomodoro(id, of: user) else { return }
    var new = old
    edit(&new)
    try replace(old, with: new, of: user, stamp)
  }

  /// Stores a pomodoro, and moves every count by the difference.
  private mutating func replace(_ old: Pomodoro?, with new: Pomodoro, of user: UserID, _ stamp: Stamp) throws
  {
    try timeline.put(new, at: Triple(user, new.start, new.position))
    if old == nil { try starts.put(new.start, at: Pair(user, new.id)) }
    if let task = new.task, new.outcome != .running {
      let counted = old.flatMap { $0.outcome == .running ? nil : $0.work } ?? .zero
      try settled.update(Pair(user, task), from: .zero) { $0 += new.work - counted }
    }
    guard old?.outcome != new.outcome else { return }
    if old?.outcome == .running || new.outcome == .running {
      let id = new.outcome == .running ? new.id : nil
      try running.put(id, at: Pair(user, new.plannedEnd))
      try due.put(id, at: Pair(new.plannedEnd, user))
    }
    let change = new.counts - (old?.counts ?? .zero)
    try hours.update(Triple(user, new.date, new.hour), from: .zero) { $0 += change }
    try board.add(change.pomodoros, to: user, on: new.date, stamp)
  }
}

extension Pomodoros {
  func pomodoro(_ id: PomodoroID, of user: UserID) throws -> Pomodoro? {
    guard let start = try starts[Pair(user, id)] else { return nil }
    return try timeline.rows(in: .under(user, start)).first { $0.value.id == id }?.value
  }

  /// A pomodoro of the user that covers any moment from `first` through `last`.
  func covering(_ first: Timestamp, through last: Timestamp? = nil, of user: UserID) throws -> Pomodoro? {
    var found: Pomodoro?
    try timeline.scan(.under(user, through: last ?? first), descending: true) { _, pomodoro in
      // One that was abandoned as it started covers nothing, and may lie inside another.
      if pomodoro.end == pomodoro.start { return pomodoro.start.adding(days: 1) > first }
      if pomodoro.end > first { found = pomodoro }
      return false
    }
    return found
  }

  /// The last pomodoro that started by `time`, or the one around it if it was abandoned as it started.
  func latest(at time: Timestamp, of user: UserID) throws -> Pomodoro? {
    try timeline.last(in: .under(user, through: time)).map {
      try covering($0.value.start, of: user) ?? $0.value
    }
  }

  /// The stretch of the timeline that holds the pomodoros of these local days, whatever their zones.
  func stretch(around dates: ClosedRange<LocalDate>, of user: UserID) -> KeyRange<
    Triple<UserID, Timestamp, Int>
  > {
    let epoch = Timestamp(milliseconds: 0)
    return .under(
      user, from: epoch.adding(days: dates.lowerBound.ordinal - 1),
      through: epoch.adding(days: dates.upperBound.ordinal + 2))
  }

  func total(on dates: ClosedRange<LocalDate>, of user: UserID) throws -> FocusCounts {
    try hours.rows(in: .under(user, from: dates.lowerBound, through: dates.upperBound))
      .reduce(.zero) { $0 + $1.value }
  }

  func work(on task: FocusTaskID, of user: UserID) throws -> FocusCounts {
    try running.rows(in: .under(user)).compactMap { try pomodoro($0.value, of: user) }
      .filter { $0.task == task }.reduce(settled[Pair(user, task)] ?? .zero) { $0 + $1.work }
  }
}

extension Context {
  package var pomodoros: Pomodoros { view() }
}
