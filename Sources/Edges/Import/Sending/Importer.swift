import Tallybook

/// Sends a file's rows as commands, and reports each row's outcome.
final class Importer {
  private let options: ImportOptions
  private let store: Store
  private let ids: CommandIDs
  private var workouts: WorkoutImports
  private var people: UserLookup
  /// The position of the first row that this file added.
  private var firstAdded = Int.max

  init(_ format: ImportFormat, options: ImportOptions, store: Store) throws {
    (self.options, self.store, ids) = (options, store, CommandIDs(store: store))
    workouts = WorkoutImports(format, options: options, store: store, ids: ids)
    people = UserLookup(store: store, options: options)
    try store.read(as: Envelope(.operator)) { context in
      if let show = options.show { _ = try context.agenda.existing(show) }
      guard let user = options.user else { return }
      guard try options.createUsers || context.isTaken(user) else {
        throw Refusal.notFound("unknown_user", UserLookup.advice(forUnknown: user))
      }
      if try context.isTaken(user) { try context.existing(user) }
    }
  }

  /// What was changed besides adding rows.
  var notes: [String] {
    let count = workouts.amended
    return count == 0
      ? [] : ["The kind was amended of \(count) \(count == 1 ? "workout" : "workouts") that the book had."]
  }

  /// Refuses the import if the file names a registered user other than the user in the options.
  func checkOwners(_ names: Set<String>) throws {
    try store.read(as: Envelope(.operator)) { context in
      for name in names.sorted() {
        let named =
          try name.isID && context.isTaken(UserID(name)) ? UserID(name) : context.accounts.user(named: name)
        guard let named, named != options.user else { continue }
        let advice =
          names.count == 1 ? "Import them with --user \(named)" : "Give each user's rows a file of their own"
        throw Refusal.invalid(
          "another_user",
          "The rows name \(name.quoted), who is another user of this book. \(advice), "
            + "or give --column user=none if they are not that user's.")
      }
    }
  }

  func send(_ rows: [FileRow], into report: inout ImportReport) throws {
    report.usersCreated += try people.lookUp(usersOf: rows)
    var outcomes = [RowOutcome?](repeating: nil, count: rows.count)
    while outcomes.contains(nil) { try send(rows, outcomes: &outcomes) }
    for case (let row, let rowOutcome?) in zip(rows, outcomes) { report.count(rowOutcome, line: row.line) }
  }

  /// Sends the rows that have no outcome yet. A row that depends on another row's outcome waits for the next
  /// pass.
  private func send(_ rows: [FileRow], outcomes: inout [RowOutcome?]) throws {
    let builder = CommandBuilder(options: options, people: people, ids: ids)
    let days = DayImports(store: store, ids: ids)
    var commands: [(row: Int, pending: PendingCommand)] = []
    var workoutRows: [(row: Int, workout: WorkoutRow, person: UserLookup.Person)] = []
    var samples = SampleBatches()
    for row in rows.indices where outcomes[row] == nil {
      do {
        switch rows[row].content {
        case .skipped(let reason): outcomes[row] = .skipped(reason)
        case .unreadable(let reason): outcomes[row] = .failed(reason)
        case .sample(let user, let sample): samples.add(sample, of: try people.person(user), row: row)
        case .friendship(let user, let other):
          commands.append((row, try builder.command(joining: user, other)))
        case .day(let user, let date, let totals, let series):
          commands.append(
            (row, try days.command(for: totals, on: date, of: people.person(user).id, series: series)))
        case .workout(let workout) where workout.minutes == 0:
          outcomes[row] = .skipped("A workout that lasts no time is none.")
        case .workout(let workout): workoutRows.append((row, workout, try people.person(nil)))
        case .pomodoro(let pomodoro): commands.append((row, try builder.command(for: pomodoro)))
        case .question(let question): commands.append((row, try builder.command(for: question)))
        case .place(let place): commands.append((row, builder.command(for: place)))
        }
      } catch let rowOutcome as RowOutcome {
        outcomes[row] = rowOutcome
      }
    }
    try samples.send(to: store, outcomes: &outcomes)
    if let person = workoutRows.first?.person {
      for (entry, rowOutcome) in zip(workoutRows, try workouts.send(workoutRows.map(\.workout), of: person)) {
        outcomes[entry.row] = rowOutcome
      }
    }
    let replies = try store.deliver(commands.map(\.pending))
    for ((row, pending), reply) in zip(commands, replies) {
      outcomes[row] = try rowOutcome(of: pending, reply)
    }
  }

  private func rowOutcome(of pending: PendingCommand, _ reply: Reply) throws -> RowOutcome? {
    switch reply {
    case .success(let outcome) where outcome.isDuplicate:
      let isRepeat = pending.command is ConnectFriends && outcome.position >= firstAdded
      return isRepeat ? .skipped("It repeats an earlier pair.") : .duplicate
    case .success(let outcome):
      // A day can be new and yet emit no event, as when a later report overrides it.
      guard outcome.events > 0 else { return pending.command is SetActivity ? .added : .duplicate }
      firstAdded = min(firstAdded, outcome.position)
      return .added
    case .failure(let refusal) where refusal.code == .idReused:
      return pending.command is SetActivity ? nil : .duplicate
    case .failure(let refusal):
      return try refusal.code == .conflict && isInBook(pending) ? .duplicate : .failed(refusal.message)
    }
  }

  /// Whether a conflict means that the book already has this pomodoro from another source.
  private func isInBook(_ pending: PendingCommand) throws -> Bool {
    guard let pomodoro = pending.command as? RecordPomodoro, let user = pending.envelope.caller.user else {
      return false
    }
    let next = try store.read(as: pending.envelope) {
      try $0.completedPomodoros(of: user, from: pomodoro.start, limit: 1)
    }
    return next.contains { $0.start < pomodoro.start.adding(seconds: 1) }
  }
}
