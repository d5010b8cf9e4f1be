import Tallybook

/// Sends a file's rows as commands, and tells what became of each.
final class Courier {
  private let format: ImportFormat
  private let show: ShowID?
  private let store: Store
  private var people: People
  /// The position of the first row that this file added.
  private var firstAdded = Int.max

  init(_ format: ImportFormat, options: ImportOptions, store: Store) throws {
    (self.format, show, self.store) = (format, options.show, store)
    people = People(store: store, options: options)
    try store.read(as: Envelope(.operator)) { context in
      if let show = options.show { _ = try context.agenda.existing(show) }
      guard let user = options.user else { return }
      guard try options.createUsers || context.isTaken(user) else {
        throw Refusal.notFound("unknown_user", People.advice(forUnknown: user))
      }
      if try context.isTaken(user) { try context.existing(user) }
    }
  }

  func send(_ rows: [FileRow], into report: inout ImportReport) throws {
    report.usersCreated += try people.lookUp(usersOf: rows)
    var fates = [Fate?](repeating: nil, count: rows.count)
    var version = 1
    while fates.contains(nil) {
      try send(rows, version: version, fates: &fates)
      version += 1
    }
    for case (let row, let fate?) in zip(rows, fates) { report.count(fate, line: row.line) }
  }

  /// Sends the rows that have no fate yet. A day whose id is taken by other totals is left without one.
  private func send(_ rows: [FileRow], version: Int, fates: inout [Fate?]) throws {
    var scribe = Scribe(format, show: show, people: people, store: store)
    var letters: [(row: Int, letter: Letter)] = []
    var parcels = SampleParcels()
    for row in rows.indices where fates[row] == nil {
      do {
        switch rows[row].content {
        case .skipped(let reason): fates[row] = .skipped(reason)
        case .unreadable(let reason): fates[row] = .failed(reason)
        case .sample(let user, let sample): parcels.add(sample, of: try people.person(user), row: row)
        case .friendship(let user, let other): letters.append((row, try scribe.letter(joining: user, other)))
        case .day(let user, let date, let totals, let series):
          letters.append(
            (row, try scribe.letter(for: totals, on: date, of: user, series: series, version: version)))
        case .workout(let workout): letters.append((row, try scribe.letter(for: workout)))
        case .pomodoro(let pomodoro): letters.append((row, try scribe.letter(for: pomodoro)))
        case .question(let question): letters.append((row, try scribe.letter(for: question)))
        case .place(let place): letters.append((row, scribe.letter(for: place)))
        }
      } catch let fate as Fate {
        fates[row] = fate
      }
    }
    try parcels.send(to: store, fates: &fates)
    let replies = try store.deliver(letters.map(\.letter))
    for ((row, letter), reply) in zip(letters, replies) { fates[row] = try fate(of: letter, reply) }
    if format == .appleHealth {
      try rememberTwins(zip(letters, replies).filter { $1.refusal?.code == .conflict }.map(\.0.letter))
    }
  }

  private func fate(of letter: Letter, _ reply: Reply) throws -> Fate? {
    switch reply {
    case .success(let outcome) where outcome.isDuplicate:
      let isRepeat = letter.command is ConnectFriends && outcome.position >= firstAdded
      return isRepeat ? .skipped("It repeats an earlier pair.") : .duplicate
    case .success(let outcome):
      // A day may change nothing, as when a later report overrules it, and yet is new.
      guard outcome.events > 0 else { return letter.command is SetActivity ? .added : .duplicate }
      firstAdded = min(firstAdded, outcome.position)
      return .added
    case .failure(let refusal) where refusal.code == .idReused:
      return letter.command is SetActivity ? nil : .duplicate
    case .failure(let refusal):
      return try refusal.code == .conflict && isInBook(letter) ? .duplicate : .failed(refusal.message)
    }
  }

  /// Whether a conflict means that the book has the same thing by another way.
  private func isInBook(_ letter: Letter) throws -> Bool {
    guard let pomodoro = letter.command as? RecordPomodoro, let user = letter.envelope.caller.user else {
      return letter.command is LogWorkout
    }
    let next = try store.read(as: letter.envelope) {
      try $0.completedPomodoros(of: user, from: pomodoro.start, limit: 1)
    }
    return next.contains { $0.start < pomodoro.start.adding(seconds: 1) }
  }

  /// An export often holds a workout twice, from two devices. A refusal leaves no trace, so the twin would go in
  /// once the user has deleted the first. A command that changes nothing therefore takes its id.
  private func rememberTwins(_ letters: [Letter]) throws {
    _ = try store.deliver(letters.map { Letter(RecordSamples(source: "watch", samples: []), $0.envelope) })
  }
}
