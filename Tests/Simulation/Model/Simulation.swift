import Tallybook

/// Sends random commands to a real store and to a `Community`, and requires both to take or refuse each alike.
final class Simulation: Storyline {
  typealias Move = (Simulation) -> () throws -> Void

  let book: SimulatedBook
  var model = Community()
  var random: SeededRandom
  private var step = 0

  /// Each as often as it is likely.
  private let moves: [Move] = {
    typealias Of = Simulation
    let weighted: [(weight: Int, move: Move)] = [
      (3, Of.register), (2, Of.setRole), (2, Of.erase), (2, Of.changePassword), (1, Of.logIn),
      (6, Of.requestFriend), (2, Of.removeFriend), (2, Of.blockOrUnblock),
      (1, Of.schedule), (14, Of.admit), (3, Of.dismiss), (1, Of.cancel), (7, Of.award), (3, Of.revokeAwards),
      (7, Of.awardPoints), (5, Of.raffle),
      (20, Of.publish), (12, Of.comment), (6, Of.react), (4, Of.delete), (5, Of.hideOrRestore),
      (8, Of.changeGroup), (6, Of.message), (2, Of.readConversation), (2, Of.muteOrUnmute),
      (5, Of.addQuestion), (7, Of.open), (24, Of.answer), (2, Of.close), (6, Of.tick), (4, Of.grade),
      (3, Of.rekey), (2, Of.remove),
      (5, Of.setActivity), (6, Of.logWorkout), (2, Of.deleteWorkout), (6, Of.changeSamples),
      (1, Of.setScoring),
      (8, Of.changeTask), (8, Of.startPomodoro), (6, Of.disturbPomodoro), (2, Of.finishPomodoros),
      (3, Of.correctPomodoro),
      (5, Of.changePlace), (2, Of.announce), (3, Of.tendInbox),
    ]
    return weighted.flatMap { Array(repeating: $0.move, count: $0.weight) }
  }()

  init(_ book: SimulatedBook, seed: UInt64) throws {
    self.book = book
    random = SeededRandom(seed: seed)
    while model.users.count < 7 { try register() }
    try schedule()
  }

  func advance() throws {
    step += 1
    book.now = book.now.adding(milliseconds: random.int(0...900))
    try random.pick(moves)(self)()
    model.noteScores(at: step)
  }

  func probes() -> [JSON] { [] }

  func bookmark() -> () throws -> Void {
    { [self, earlier = model] in
      // The ids of the history that is left behind are not given out again.
      let everyone = model.everyone
      model = earlier
      model.everyone = everyone
      for (user, _) in book.erased { model.erase(user) }
      model.noteScores(at: step)
      while model.users.count < 4 { try register() }
    }
  }

  /// Sends a command that must be refused with the first code whose condition holds, and accepted if none does.
  func accepts(
    _ command: some BookCommand, as caller: Caller, at time: Timestamp? = nil, breaksSchema: Bool = false,
    invalid: Bool = false,
    notFound: Bool = false, forbidden: Bool = false, conflict: Bool = false
  ) throws -> Bool {
    let isUnknown = caller.user.map(model.exists) == false
    let isRejected =
      try book.store.catalog.plan(of: command).access.description == Access.staff.description
      && !model.isStaff(caller)
    let conditions: [(code: Refusal.Code, holds: Bool)] = [
      (.invalid, breaksSchema), (.notFound, isUnknown), (.forbidden, isRejected), (.invalid, invalid),
      (.notFound, notFound),
      (.forbidden, forbidden), (.conflict, conflict),
    ]
    let code = conditions.first(where: \.holds)?.code
    try book.send(command, as: caller, at: time, expecting: code.map { .refusal($0) } ?? .acceptance)
    return code == nil
  }

  /// The same for a command of staff. It comes from the operator or, now and then, from any user.
  func acceptsFromStaff(
    _ command: some BookCommand, at time: Timestamp? = nil, notFound: Bool = false, conflict: Bool = false,
    operatorOnly: Bool = false
  ) throws -> Bool {
    let caller = random.chance(80) ? Caller.operator : .user(someUser())
    return try accepts(
      command, as: caller, at: time, notFound: notFound, forbidden: operatorOnly && caller != .operator,
      conflict: conflict
    )
  }

  /// Now and then one who is erased.
  func someUser() -> UserID { random.pick(random.chance(95) ? model.users : model.everyone) }

  /// Mostly one who is admitted to the show.
  func someUser(at show: Int) -> UserID {
    let admitted = model.shows[show].admitted.sorted()
    return admitted.isEmpty || random.chance(15) ? someUser() : random.pick(admitted)
  }

  /// One of the last few, so that commands often meet.
  func recent(of indices: some BidirectionalCollection<Int>, last count: Int = 2) -> Int? {
    indices.suffix(count).randomElement(using: &random)
  }

  /// One of the first few, so that what is a user's own builds up.
  func someRegular() -> UserID { random.chance(90) ? random.pick(Array(model.users.prefix(3))) : someUser() }

  func someShow() -> Int { recent(of: model.shows.indices) ?? 0 }
}
