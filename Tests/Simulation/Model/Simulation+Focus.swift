import Tallybook

/// One user's tasks and pomodoros.
struct Desk {
  enum Task { case open, archived, deleted }

  struct Pomodoro {
    enum State { case running, completed, abandoned, deleted }

    let id: PomodoroID
    let start: Timestamp
    var end: Timestamp
    var state = State.running
    var interruptions = 0
  }

  var tasks: [Task] = []
  var pomodoros: [Pomodoro] = []

  func pomodoro(covering time: Timestamp) -> Int? {
    pomodoros.firstIndex { $0.state != .deleted && ($0.start..<$0.end).contains(time) }
  }
}

extension Community {
  mutating func completePomodoros(of user: UserID, by time: Timestamp) {
    for (index, pomodoro) in (desks[user]?.pomodoros ?? []).enumerated()
    where pomodoro.state == .running && pomodoro.end <= time {
      desks[user]?.pomodoros[index].state = .completed
      inboxes.add(.pomodoro, for: user)
    }
  }
}

extension Simulation {
  func changeTask() throws {
    let (user, desk) = someDesk()
    guard let index = recent(of: desk.tasks.indices, last: 3), random.chance(60) else {
      if try accepts(
        AddFocusTask(task: FocusTaskID(index: desk.tasks.count), title: "Write"), as: .user(user))
      {
        model.desks[user, default: Desk()].tasks.append(.open)
      }
      return
    }
    let (task, old, new) = (
      FocusTaskID(index: index), desk.tasks[index], random.pick([Desk.Task.open, .archived, .deleted])
    )
    let command: any Decidable =
      switch new {
      case .open: ReopenFocusTask(task: task)
      case .archived: CompleteFocusTask(task: task)
      case .deleted: DeleteFocusTask(task: task)
      }
    if try accepts(command, as: .user(user), notFound: old == .deleted, conflict: old == new) {
      model.desks[user]?.tasks[index] = new
    }
  }

  func startPomodoro() throws {
    let (user, desk) = someDesk()
    let id = PomodoroID(index: desk.pomodoros.count)
    guard let task = recent(of: desk.tasks.indices, last: 3),
      try accepts(
        StartPomodoro(pomodoro: id, task: FocusTaskID(index: task), minutes: 1), as: .user(user),
        notFound: desk.tasks[task] == .deleted,
        conflict: desk.tasks[task] == .archived || desk.pomodoro(covering: book.now) != nil)
    else { return }
    model.completePomodoros(of: user, by: book.now)
    model.desks[user]?.pomodoros.append(
      Desk.Pomodoro(id: id, start: book.now, end: book.now.adding(minutes: 1)))
  }

  func disturbPomodoro() throws {
    let (user, desk) = someDesk()
    let covering = desk.pomodoro(covering: book.now)
    guard random.chance(70) else {
      guard try accepts(AbandonPomodoro(), as: .user(user), conflict: covering == nil), let covering else {
        return
      }
      model.desks[user]?.pomodoros[covering].end = book.now
      model.desks[user]?.pomodoros[covering].state = .abandoned
      return
    }
    // A task whose id is taken refuses the command after its first event.
    let task = random.pick([0, desk.tasks.count])
    let command = InterruptPomodoro(
      kind: .external, newTask: .init(task: FocusTaskID(index: task), title: "Call"))
    guard try accepts(command, as: .user(user), conflict: covering == nil || task < desk.tasks.count),
      let covering
    else { return }
    model.desks[user]?.pomodoros[covering].interruptions += 1
    model.desks[user]?.tasks.append(.open)
  }

  func correctPomodoro() throws {
    let (user, desk) = someDesk()
    guard let index = recent(of: desk.pomodoros.indices, last: 3) else { return }
    let pomodoro = desk.pomodoros[index]
    guard random.chance(30) else {
      let command = RemoveInterruption(pomodoro: pomodoro.id, kind: .external)
      if try accepts(command, as: .user(user), notFound: pomodoro.interruptions == 0) {
        model.desks[user]?.pomodoros[index].interruptions -= 1
      }
      return
    }
    if try accepts(
      DeletePomodoro(pomodoro: pomodoro.id), as: .user(user), notFound: pomodoro.state == .deleted)
    {
      model.desks[user]?.pomodoros[index].state = .deleted
      model.desks[user]?.pomodoros[index].interruptions = 0
    }
  }

  func finishPomodoros() throws {
    let (user, desk) = someDesk()
    if try accepts(FinishPomodoros(), as: .user(user), conflict: desk.pomodoro(covering: book.now) != nil) {
      model.completePomodoros(of: user, by: book.now)
    }
  }

  func compareFocus() throws {
    try compare(.focus) { user in
      (model.desks[user]?.pomodoros ?? []).filter { $0.state == .completed }.map {
        (user.day(at: $0.start), 1)
      }
    }
    for (user, desk) in model.desks.sorted(by: { $0.key < $1.key }) {
      func tasks(on lists: FocusShelf...) throws -> [Int] {
        try lists.flatMap { try book.query(FocusTasksQuery(list: $0, limit: 1000), as: .user(user)).items }
          .map(\.task.index).sorted()
      }
      try ensure(tasks(on: .inventory, .unplanned), is: desk.tasks.indices.filter { desk.tasks[$0] == .open })
      try ensure(tasks(on: .archive), is: desk.tasks.indices.filter { desk.tasks[$0] == .archived })
      let found = try book.query(FocusStatsQuery(), as: .user(user))
      try ensure(found.pomodoros, is: desk.pomodoros.count { $0.state == .completed })
      try ensure(found.abandoned, is: desk.pomodoros.count { $0.state == .abandoned })
      try ensure(found.external, is: desk.pomodoros.map(\.interruptions).reduce(0, +))
    }
  }

  private func someDesk() -> (UserID, Desk) {
    let user = someRegular()
    return (user, model.desks[user] ?? Desk())
  }
}
