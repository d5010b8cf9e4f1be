import TallybookAccounts
import TallybookFeatureKit

/// Each user's pomodoros, their counts by hour and by task, and the board of completed pomodoros.
package struct Pomodoros: Projection {
  package static let name = "pomodoros"
  package static let version = 2

  /// Keyed by user, start and position. A user's pomodoros never overlap.
  private(set) var timeline: Table<Triple<UserID, Timestamp, Int>, Pomodoro>
  /// A deleted pomodoro keeps its row here, so that its id stays taken.
  private(set) var starts: Table<Pair<UserID, PomodoroID>, Timestamp>
  /// The running pomodoros by their end. One table is for a single user's lookups, and one for `tick`.
  private(set) var running: Table<Pair<UserID, Timestamp>, PomodoroID>
  private(set) var due: Table<Pair<Timestamp, UserID>, PomodoroID>
  private(set) var hours: Table<Triple<UserID, LocalDate, Int>, FocusCounts>
  /// Each task's counts, without its running pomodoros. Leaving those out saves a write for most
  /// interruptions.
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
        minutes: event.minutes, date: event.date, hour: event.hour,
        ringsUntilStopped: event.ringUntilStopped == true)
      try view.replace(nil, with: pomodoro, of: event.user, stamp)
    }
    on.unlessErased(PomodoroCutShort.self) { view, event, stamp in
      let pomodoro = Pomodoro(
        id: event.pomodoro, task: event.task, position: stamp.position, start: stamp.at,
        minutes: event.minutes, date: event.date, hour: event.hour, outcome: .abandoned, abandoned: event.end)
      try view.replace(nil, with: pomodoro, of: event.user, stamp)
    }
    on.unlessErased(PomodoroRecorded.self) { view, event, stamp in
      let pomodoro = Pomodoro(
        id: event.pomodoro, task: event.task, position: stamp.position, start: event.start,
        minutes: event.minutes, date: event.date, hour: event.hour, note: event.note, outcome: .completed)
      try view.replace(nil, with: pomodoro, of: event.user, stamp)
    }
    on.unlessErased(PomodoroInterrupted.self) { view, event, stamp in
      let one = FocusCounts(interruptions: 1, of: event.kind)
      try view.count(one, on: event.date, hour: event.hour, of: event.user)
      try view.change(event.pomodoro, of: event.user, stamp) {
        $0.addInterruptions(one, on: event.date, hour: event.hour)
      }
    }
    on.unlessErased(InterruptionRemoved.self) { view, event, stamp in
      let loss = FocusCounts(interruptions: -1, of: event.kind)
      try view.count(loss, on: event.date, hour: event.hour, of: event.user)
      try view.change(event.pomodoro, of: event.user, stamp) {
        $0.addInterruptions(loss, on: event.date, hour: event.hour)
      }
    }
    on.unlessErased(PomodoroUpdated.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) { $0.apply(event) }
    }
    on(PomodoroDeleted.self) { view, event, stamp in
      guard let pomodoro = try view.pomodoro(event.pomodoro, of: event.user) else { return }
      for hourly in pomodoro.interruptions {
        try view.count(.zero - hourly.counts, on: hourly.date, hour: hourly.hour, of: event.user)
      }
      try view.replace(pomodoro, with: nil, of: event.user, stamp)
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
    on(PomodoroStopped.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) { $0.stopped = stamp.at }
    }
    on(BreakEnded.self) { view, event, stamp in
      try view.change(event.pomodoro, of: event.user, stamp) { $0.breakEnded = stamp.at }
    }
  }

  package mutating func erase(_ user: UserID) throws {
    try running.forEach(in: .under(user)) { key, _ in try due.remove(Pair(key.second, user)) }
  }

  /// Does nothing if the pomodoro is missing, as an erased user's pomodoro is in a replay.
  private mutating func change(
    _ id: PomodoroID, of user: UserID, _ stamp: Stamp, _ edit: (inout Pomodoro) -> Void
  ) throws {
    guard let old = try pomodoro(id, of: user) else { return }
    var new = old
    edit(&new)
    try replace(old, with: new, of: user, stamp)
  }

  /// Stores a pomodoro, or deletes it if `new` is nil. Of the derived rows, only those that change are
  /// written.
  private mutating func replace(_ old: Pomodoro?, with new: Pomodoro?, of user: UserID, _ stamp: Stamp) throws
  {
    if old?.start != new?.start {
      if let old { try timeline.remove(Triple(user, old.start, old.position)) }
      if let new { try starts.put(new.start, at: Pair(user, new.id)) }
    }
    if let new { try timeline.put(new, at: Triple(user, new.start, new.position)) }
    if old?.due != new?.due {
      if let end = old?.due { try schedule(nil, at: end, of: user) }
      if let end = new?.due { try schedule(new?.id, at: end, of: user) }
    }
    if old?.settledTask != new?.settledTask || old?.work != new?.work {
      if let old, let task = old.settledTask {
        try settled.update(Pair(user, task), from: .zero) { $0 -= old.work }
      }
      if let new, let task = new.settledTask {
        try settled.update(Pair(user, task), from: .zero) { $0 += new.work }
      }
    }
    if old?.date != new?.date || old?.hour != new?.hour || old?.counts != new?.counts {
      if let old { try count(.zero - old.counts, on: old.date, hour: old.hour, of: user) }
      if let new { try count(new.counts, on: new.date, hour: new.hour, of: user) }
    }
    if old?.scoredDay != new?.scoredDay {
      if let day = old?.scoredDay { try board.add(-1, to: user, on: day, stamp) }
      if let day = new?.scoredDay { try board.add(1, to: user, on: day, stamp) }
    }
  }

  private mutating func schedule(_ id: PomodoroID?, at end: Timestamp, of user: UserID) throws {
    try running.put(id, at: Pair(user, end))
    try due.put(id, at: Pair(end, user))
  }

  private mutating func count(_ change: FocusCounts, on date: LocalDate, hour: Int, of user: UserID) throws {
    try hours.update(Triple(user, date, hour), from: .zero) { $0 += change }
  }
}

extension Pomodoro {
  /// When `tick` completes the pomodoro; nil unless it is running.
  fileprivate var due: Timestamp? { outcome == .running ? plannedEnd : nil }

  /// The task whose row in `settled` includes the pomodoro.
  fileprivate var settledTask: FocusTaskID? { outcome == .running ? nil : task }

  /// The day on which the pomodoro counts on the board.
  fileprivate var scoredDay: LocalDate? { outcome == .completed ? date : nil }
}

extension Pomodoros {
  func pomodoro(_ id: PomodoroID, of user: UserID) throws -> Pomodoro? {
    guard let start = try starts[Pair(user, id)] else { return nil }
    return try timeline.rows(in: .under(user, start)).first { $0.value.id == id }?.value
  }

  func existing(_ id: PomodoroID, of user: UserID) throws -> Pomodoro {
    guard let pomodoro = try pomodoro(id, of: user) else {
      throw Refusal.notFound("unknown_pomodoro", "You have no pomodoro '\(id)'.")
    }
    return pomodoro
  }

  /// The user's first pomodoro that covers any moment from `start` up to `end`, other than the ignored
  /// pomodoro.
  func firstOverlap(
    from start: Timestamp, to end: Timestamp, of user: UserID, ignoring ignored: PomodoroID? = nil
  ) throws -> Pomodoro? {
    guard start < end else { return nil }
    if let covering = try covering(start, of: user, ignoring: ignored) { return covering }
    var found: Pomodoro?
    try timeline.scan(.under(user, from: start, through: end.adding(milliseconds: -1))) { _, pomodoro in
      if pomodoro.id != ignored, pomodoro.start < pomodoro.end { found = pomodoro }
      return found == nil
    }
    return found
  }

  /// The pomodoro of the user that covers a moment.
  func covering(_ time: Timestamp, of user: UserID, ignoring ignored: PomodoroID? = nil) throws -> Pomodoro? {
    var found: Pomodoro?
    try timeline.scan(.under(user, through: time), descending: true) { _, pomodoro in
      if pomodoro.id == ignored { return true }
      // A pomodoro that was abandoned at its start covers no time, and may lie inside another pomodoro.
      if pomodoro.end == pomodoro.start { return pomodoro.start.adding(days: 1) > time }
      if pomodoro.end > time { found = pomodoro }
      return false
    }
    return found
  }

  /// The last pomodoro that started by `time`. If that pomodoro was abandoned at once, the pomodoro that
  /// encloses it.
  func latest(at time: Timestamp, of user: UserID) throws -> Pomodoro? {
    try timeline.last(in: .under(user, through: time)).map {
      try covering($0.value.start, of: user) ?? $0.value
    }
  }

  /// The range of the timeline that holds the pomodoros of these local days, whatever their zones.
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

  func work(on task: FocusTaskID, of user: UserID) throws -> FocusCounts { try work(of: user)(task) }

  /// Returns a function that gives the counts for any of the user's tasks. The running pomodoros are read
  /// only once.
  func work(of user: UserID) throws -> (FocusTaskID) throws -> FocusCounts {
    let running = try running.rows(in: .under(user)).compactMap { try pomodoro($0.value, of: user) }
    return { [settled] task in
      try running.filter { $0.task == task }.reduce(settled[Pair(user, task)] ?? .zero) { $0 + $1.work }
    }
  }
}

extension Context {
  package var pomodoros: Pomodoros { view() }
}
