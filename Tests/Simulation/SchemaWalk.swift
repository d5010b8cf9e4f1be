import Tallybook

/// Every command that there is, drawn from its schema, now and then with values at their limits.
/// No model knows what must come of them, so this relies on what any history is checked for.
final class SchemaWalk: Storyline {
  private let book: SimulatedBook
  private var requests: RandomRequests
  /// Each as often as it is likely.
  private var commands: [MessagePlan] = []

  init(_ book: SimulatedBook, seed: UInt64) throws {
    self.book = book
    requests = RandomRequests(book.store.catalog, seed: seed, now: book.now)
    requests.daring = book.random.pick([0, 3, 15])
    requests.turnover = book.random.pick([40, 150])
    for command in requests.opening() { try book.send(command, as: .operator, expecting: .acceptance) }
    // Nothing stands in their way yet, so every seed gets their commands accepted.
    try Episodes(book: book).playAll()
  }

  func advance() throws {
    if commands.isEmpty || book.random.chance(1) { changeSubject() }
    // A batch is decided by the clock at its end, so each line says when it happened.
    book.now = book.now.adding(
      seconds: book.random.chance(1) ? book.random.int(0...50_000) : book.random.int(0...9))
    requests.now = book.now
    let late = book.random.chance(10) ? book.random.int(0...200) : 0
    for _ in 1...2 {
      let line = requests.command(among: commands)
      try book.send(
        line.with("at", .string(book.now.adding(minutes: -late).description)), expecting: .decision)
    }
    if book.random.chance(2) { try followUp() }
    if book.random.chance(2) { try Episodes(book: book).playOne() }
    if book.erased.count < 2, book.random.int(1...4 * book.options.stepsPerRound) == 1 { try erase() }
  }

  func probes() -> [JSON] { requests.askingsOfEveryQuery() }

  func compare() {}

  func bookmark() -> () throws -> Void { {} }

  /// Keeps to one feature for a while, and adds more than it takes away, so that there is something to act on.
  private func changeSubject() {
    let feature = book.random.pick(
      book.store.catalog.vocabularies.flatMap { vocabulary in vocabulary.commands.map { _ in vocabulary } })
    let favoured = Set(feature.commands.map { $0.schema.name })
    commands = requests.commands.flatMap { command in
      let name = command.schema.name
      let isDestructive = ["remove", "delete", "cancel", "dismiss", ".ban", ".bar"].contains {
        name.hasSuffix($0)
      }
      let weight =
        switch name {
        case "user.erase", "user.register": 0
        case "show.cancel": book.random.chance(10) ? 1 : 0
        default: (favoured.contains(name) ? 12 : 1) * (isDestructive ? 1 : 4)
        }
      return Array(repeating: command, count: weight)
    }
  }

  /// Commands that chance would hardly reach, since they need a mail, a code or an identity that was made before.
  private func followUp() throws {
    let user = Caller.user(book.random.pick(RandomRequests.users))
    let identity = (provider: book.random.pick(["apple", "google"]), subject: "\(book.random.int(1...9))")
    var choices: [[(any Decidable, Caller)]] = [
      [(SetShowCode(show: "show0", code: "sesame"), .operator), (JoinShow(code: "sesame"), user)],
      [(LinkIdentity(provider: identity.provider, subject: identity.subject), user)],
      [(UnlinkIdentity(provider: identity.provider, subject: identity.subject), user)],
      [(RequestPasswordReset(email: "nobody@example.org"), user)],
      [(RecordPomodoro(start: book.now.adding(minutes: -2), minutes: 1), user), (EndBreak(), user)],
    ]
    if let mail = try book.query(OutboxQuery(limit: 1000)).items.last {
      let delivery = MarkMailDelivered(mail: mail.mail)
      choices += [
        [(delivery, .operator), (ResetPassword(token: mail.token, password: "a new one"), .operator)],
        [(VerifyEmail(token: mail.token), .operator), (RequestPasswordReset(email: mail.to), .operator)],
      ]
    }
    for (command, caller) in book.random.pick(choices) {
      try book.send(command, as: caller, expecting: .decision)
    }
  }

  private func erase() throws {
    let user = book.random.pick(
      RandomRequests.users.filter { user in !book.erased.contains { $0.user == user } })
    book.erased.append((user, try book.query(ProfileQuery(user: user)).username))
    try book.send(EraseUser(user: user), as: .operator, expecting: .acceptance)
  }
}
