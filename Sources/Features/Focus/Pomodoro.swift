import TallybookFeatureKit

struct Pomodoro: PackedRow {
  /// The interruptions of one local hour. The statistics need no finer detail.
  struct Interruptions: PackedRow {
    let date: LocalDate
    let hour: Int
    var counts: FocusCounts
  }

  let id: PomodoroID
  var task: FocusTaskID?
  /// The log position. It orders two pomodoros with the same start, which happens if the first was abandoned
  /// at once.
  let position: Int
  var start: Timestamp
  var minutes: Int
  /// The local day and hour of the start. The pomodoro counts towards these.
  var date: LocalDate
  var hour: Int
  var note: String?
  var outcome = PomodoroOutcome.running
  var abandoned: Timestamp?
  var ringsUntilStopped = false
  /// When the user stopped the ringing, for a pomodoro that waited to be stopped.
  var stopped: Timestamp?
  /// When the following break was cut short.
  var breakEnded: Timestamp?
  /// In order of time, without empty hours.
  var interruptions: [Interruptions] = []

  var plannedEnd: Timestamp { start.adding(minutes: minutes) }

  /// Exclusive: a pomodoro covers its start but not its end.
  var end: Timestamp { abandoned ?? plannedEnd }

  var breakStart: Timestamp { max(end, stopped ?? end) }

  /// What the pomodoro adds to the counts of its starting hour. Each interruption counts in its own hour.
  var counts: FocusCounts {
    switch outcome {
    case .running: FocusCounts(started: 1)
    case .completed: FocusCounts(started: 1, pomodoros: 1, minutes: minutes)
    case .abandoned: FocusCounts(started: 1, abandoned: 1)
    }
  }

  /// What the pomodoro adds to its task's counts.
  var work: FocusCounts { interruptions.reduce(counts) { $0 + $1.counts } }

  /// Whether the pomodoro has ended and waits for the user to stop it. It keeps ringing after a `tick` has
  /// completed it.
  func awaitsStop(at time: Timestamp) -> Bool {
    ringsUntilStopped && outcome != .abandoned && end <= time && stopped.map { time < $0 } != false
  }

  /// Adds interruptions to an hour. Negative counts remove them.
  mutating func addInterruptions(_ change: FocusCounts, on date: LocalDate, hour: Int) {
    let place = interruptions.firstIndex { ($0.date, $0.hour) >= (date, hour) } ?? interruptions.count
    if place == interruptions.count || (interruptions[place].date, interruptions[place].hour) != (date, hour)
    {
      interruptions.insert(Interruptions(date: date, hour: hour, counts: .zero), at: place)
    }
    interruptions[place].counts += change
    if interruptions[place].counts == .zero { interruptions.remove(at: place) }
  }

  /// An abandoned pomodoro keeps its elapsed time, up to its new length.
  mutating func apply(_ update: PomodoroUpdated) {
    let ranFor = abandoned?.milliseconds(since: start)
    if let change = update.task { task = change.value }
    if let change = update.note { note = change.value }
    if let change = update.minutes { minutes = change }
    if let change = update.start { (start, date, hour) = (change, update.date ?? date, update.hour ?? hour) }
    abandoned = ranFor.map { min(start.adding(milliseconds: $0), plannedEnd) }
  }
}

/// The counts of pomodoros and interruptions for an hour, a task or a sum of those.
struct FocusCounts: PackedRow, AdditiveArithmetic {
  var started = 0
  /// The number of completed pomodoros, and their total length.
  var pomodoros = 0
  var minutes = 0
  var abandoned = 0
  var `internal` = 0
  var external = 0

  static let zero = FocusCounts()

  static func + (left: FocusCounts, right: FocusCounts) -> FocusCounts { left.merged(with: right, by: +) }
  static func - (left: FocusCounts, right: FocusCounts) -> FocusCounts { left.merged(with: right, by: -) }

  private func merged(with other: FocusCounts, by merge: (Int, Int) -> Int) -> FocusCounts {
    FocusCounts(
      started: merge(started, other.started), pomodoros: merge(pomodoros, other.pomodoros),
      minutes: merge(minutes, other.minutes), abandoned: merge(abandoned, other.abandoned),
      internal: merge(`internal`, other.internal), external: merge(external, other.external))
  }
}

extension FocusCounts {
  init(interruptions count: Int, of kind: InterruptionKind) {
    self.init(internal: kind == .internal ? count : 0, external: kind == .external ? count : 0)
  }

  func interruptions(of kind: InterruptionKind) -> Int { kind == .internal ? `internal` : external }
}
