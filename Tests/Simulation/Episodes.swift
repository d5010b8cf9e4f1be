import Tallybook

/// Short stories whose commands each need the outcome of the one before, so that random commands never get them
/// accepted. Any step may still be refused, since a random command may have banned the user or ended the show.
struct Episodes {
  let book: SimulatedBook

  private var all: [() throws -> Void] {
    [registerGuest, removePicture, removeDevice, gradeTypedAnswers, handOverChallenge]
  }

  func playAll() throws {
    for episode in all { try episode() }
  }

  func playOne() throws { try book.random.pick(all)() }

  /// The guest's show outlasts the history, because `tick` would otherwise erase a guest who stays unverified.
  private func registerGuest() throws {
    let number = book.random.int(100_000...999_999)
    let (name, show) = ("Guest\(number)", ShowID("open-\(number)"))
    try send(
      ScheduleShow(show: show, title: "Open", starts: book.now, ends: book.now.adding(days: 300)),
      as: .operator)
    try send(SetShowCode(show: show, code: "code-\(number)"), as: .operator)
    guard let guest = try send(JoinAsGuest(code: "code-\(number)", username: name), as: .anonymous) else {
      return
    }
    try send(RegisterGuest(email: "\(name)@example.org", password: "a password"), as: .user(guest.user))
  }

  private func removePicture() throws {
    let user = someUser()
    guard let added = try send(AddPicture(user: user, bytes: 1000), as: .operator) else { return }
    try send(RemovePicture(picture: added.picture), as: .user(user))
  }

  /// There are few tokens, so that a device also passes from one user to another.
  private func removeDevice() throws {
    for token in ["aa", "bb", "cc"] { try send(RegisterDevice(token: token), as: .user(someUser())) }
    let (user, token) = (someUser(), book.random.pick(["aa", "bb", "cc"]))
    try send(RegisterDevice(token: token), as: .user(user))
    try send(RemoveDevice(token: token), as: .user(user))
  }

  private func gradeTypedAnswers() throws {
    let asking = AddQuestion(show: "show0", text: "Where?", accepted: ["Paris"])
    guard let question = try send(asking, as: .operator)?.question else { return }
    try send(OpenQuestion(question: question), as: .operator)
    for user in RandomRequests.users {
      try send(
        AnswerQuestion(question: question, text: book.random.pick(["Paris", "Parys"])), as: .user(user))
    }
    try send(CloseQuestion(question: question), as: .operator)
    try send(GradeAnswerGroup(question: question, text: "Parys", points: 50), as: .operator)
  }

  /// A creator who stays leaves the handover to an erasure, if one comes.
  private func handOverChallenge() throws {
    let (creator, today) = (someUser(), Zone.utc.date(at: book.now))
    let creating = CreateChallenge(
      title: "Walk", metric: .steps, dailyTarget: 100, from: today, to: today.advanced(by: 6),
      audience: .everyone)
    guard let challenge = try send(creating, as: .user(creator))?.challenge else { return }
    for user in RandomRequests.users { try send(JoinChallenge(challenge: challenge), as: .user(user)) }
    if book.random.chance(50) { try send(LeaveChallenge(challenge: challenge), as: .user(creator)) }
  }

  private func someUser() -> UserID { book.random.pick(RandomRequests.users) }

  /// The command's result, or nil if it was refused.
  @discardableResult
  private func send<Command: BookCommand>(_ command: Command, as caller: Caller) throws -> Command.Result? {
    let sent = try book.send(command, as: caller, expecting: .decision)
    try book.flush()
    return try sent.outcome.map { try $0.typed() }
  }
}
