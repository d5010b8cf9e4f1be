import Tallybook
import TallybookTestSupport
import Testing

/// Does in its decision whatever a test has put into its one guard.
private struct Trigger: CodableCommand {
  static let name = "trigger"
  static let access = Access.anyone

  func decide(in context: DecisionContext) {}
}

private struct Scored: CodableEvent {
  static let name = "scored"
  let user: UserID
  let team: String
  let points: Int
}

private struct Teams: BoardProjection {
  static let name = "teams"
  static let version = 1
  var board: Board
  var byTeam: SecondaryIndex<String, UserID>

  init(_ tables: inout Tables) {
    board = Board(&tables)
    byTeam = tables.index("by-team")
  }

  static func fold(_ on: Folds<Teams>) {
    on(Scored.self) { teams, event, stamp in
      try teams.board.add(event.points, to: event.user, on: nil, in: event.team, stamp)
      try teams.byTeam.set(event.team, for: event.user)
    }
  }

  func isReadable(group: String, in context: Context) throws -> Bool {
    try context.caller.user.map { try byTeam.entries.contains(Pair(group, $0)) } ?? false
  }
}

private struct Unlock: CodableCommand {
  struct Ticket: Codable, Equatable, DescribedFields {
    static let fieldRules = ["token": FieldRule("Shown once.").secret]
    let number: Int
    let token: String?
  }

  static let name = "unlock"
  static let access = Access.anyone
  static let fieldRules = [
    "pin": FieldRule("The code.", length: 4...4).secret, "tries": FieldRule("How often.", range: 1...3),
    "share": FieldRule("How much.", range: 0.5...1), "doors": FieldRule("Which.", length: 0...1),
  ]
  var pin = "1234"
  var tries = 1
  var share = Amount(1)
  var doors: [String] = []

  func decide(in context: DecisionContext) -> Ticket { Ticket(number: tries, token: "zztoken" + pin) }
}

private protocol Rules: SendableMetatype { static var rules: [String: FieldRule] { get } }
private enum Stray: Rules { static let rules = ["cuont": FieldRule("")] }
private enum Unsuitable: Rules { static let rules = ["count": FieldRule("", length: 1...2)] }

private struct Ruled<Given: Rules>: CodableEvent {
  static var name: String { "ruled" }
  static var fieldRules: [String: FieldRule] { Given.rules }
  let count: Int
}

private struct Nesting: CodableEvent {
  static let name = "nesting"
  let ticket: Unlock.Ticket
}

@Suite(.timeLimit(.minutes(15))) struct BuildingOnTests {
  private let ada = Caller.user("ada")

  private func book(deciding body: @escaping @Sendable (DecisionContext) throws -> Void) throws -> TestBook {
    let guards: [CommandGuard] = [.before(Trigger.self) { try body($1) }]
    return try TestBook(
      users: "ada", "bob", features: [Feature("x", commands: [Trigger.self], guards: guards)])
  }

  @Test func aCommandThatIsSentWithinAnotherHasItsCallersRights() throws {
    let book = try book { try $0.send(AddPlace(category: "gym", lat: 1, lon: 1), as: $0.caller) }
    try book.expect(Trigger(), as: ada, isRefusedFor: "not_permitted")
    try book.send(Trigger(), as: .operator, id: "once")
    try book.send(Trigger(), as: .operator, id: "once")
    #expect(try book.query(PlacesQuery()).total == 1)
  }

  @Test func aLaterRefusalTakesBackWhatWasSent() throws {
    let book = try book {
      try $0.send(SendNotice(user: "ada", text: "Hello"), as: .operator)
      try $0.send(SendNotice(user: "ada", text: ""), as: .operator)
    }
    try book.expect(Trigger(), as: ada, isRefusedFor: "bad_value")
    #expect(try book.query(NotificationsQuery(), as: ada).total == 0)
  }

  @Test func aRefusalThatIsCaughtLeavesNoEventRowOrKeyOfItsCommand() throws {
    let guards: [CommandGuard] = [
      .after(RegisterUser.self) { command, _ in
        if command.username == "Eve" { throw Refusal.forbidden("no_eve", "Not Eve.") }
      },
      .after(EraseUser.self) { _, _ in throw Refusal.forbidden("stay", "Nobody leaves.") },
      .before(Trigger.self) { _, context in
        try context.send(RegisterUser(user: "bob", username: "Bob"), as: .operator)
        _ = try? context.send(RegisterUser(user: "eve", username: "Eve"), as: .operator)
        _ = try? context.send(EraseUser(user: "ada"), as: .operator)
        try context.send(RegisterUser(user: "cat", username: "Cat"), as: .operator)
      },
    ]
    let book = try TestBook(users: "ada", features: [Feature("x", commands: [Trigger.self], guards: guards)])
    try book.send(Trigger(), as: .operator)
    #expect(try book.events().map { $0.data["username"]?.string } == ["ada", "Bob", "Cat"])
    #expect(try book.query(UsersQuery()).items.map(\.user) == ["ada", "bob", "cat"])
    try book.audit()
  }

  @Test func sendingHasItsLimits() throws {
    let endless = try book { try $0.send(Trigger(), as: $0.caller) }
    try endless.expect(Trigger(), as: ada, isRefusedFor: "too_deep")
    let slow = try book {
      try $0.send(RegisterUser(username: "Cat", password: "a long password"), as: .operator)
    }
    try slow.expect(Trigger(), as: ada, isRefusedFor: "needs_preparation")
  }

  @Test func aGuardMeetsLinesTooButNoRepeatAndNoCallerWithoutAccess() throws {
    let limit = CommandGuard.before(AddPlace.self) { _, context in
      if try context.query(PlacesQuery()).total > 0 { throw Refusal.conflict("full", "One is enough.") }
    }
    let book = try TestBook(users: "ada", only: [Feature("x", requires: [.places], guards: [limit])])
    let add = #""command":"place.add","category":"gym","lat":1,"lon":1"#
    let scenario = """
      {\(add),"id":"a"}
      {\(add),"id":"a"} => "duplicate"
      {\(add)} => "conflict"
      {\(add),"actor":"ada"} => "forbidden"
      """
    #expect(try book.failures(in: scenario) == [])
  }

  @Test func boundsAreCheckedAndSecretsAreNotKept() throws {
    let book = try TestBook(only: [Feature("x", commands: [Unlock.self])])
    let wrong = [Unlock(pin: "123"), Unlock(tries: 4), Unlock(share: 0.499), Unlock(doors: ["a", "b"])]
    #expect(wrong.map { book.refusal($0, as: .anonymous) } == [.invalid, .invalid, .invalid, .tooLarge])

    #expect(try book.send(Unlock(tries: 3), as: .operator, id: "a") == .init(number: 3, token: "zztoken1234"))
    // No digest confirms a guess at the secret, so another one counts as a repeat.
    #expect(
      try book.send(Unlock(pin: "9999", tries: 3), as: .operator, id: "a") == .init(number: 3, token: nil))
    #expect(book.refusal(Unlock(tries: 2), as: .operator, id: "a") == .idReused)
    #expect(book.store.folder.files(holding: "zztoken") == [])
  }

  private static let mistakes: [(Feature, String)] = [
    (Feature("x", events: [Ruled<Stray>.self]), "name 'cuont', which is none of its properties"),
    (Feature("x", events: [Ruled<Unsuitable>.self]), "do not suit the type of 'count'"),
    (Feature("x", events: [Nesting.self]), "a secret must be a property of the message"),
    (Feature("x", guards: [.before(PublishPost.self) { _, _ in }]), "'x' guards PublishPost"),
  ]

  @Test(arguments: mistakes.indices) func aMistakeIsNamedAtOpening(index: Int) {
    let (feature, words) = Self.mistakes[index]
    let error = #expect(throws: StoreError.self) { try TestBook(only: [feature]) }
    #expect(error?.description.contains(words) == true, "\(error?.description ?? "")")
  }

  @Test func groupsAreRankedApartAndAnErasureClearsTheIndex() throws {
    let teams = Feature("x", requires: [.leaderboards], events: [Scored.self], projections: [Teams.self])
    let book = try TestBook(users: "ada", "bob", "cat", only: [teams])
    try book.given(
      Scored(user: "bob", team: "blue", points: 1), Scored(user: "ada", team: "red", points: 2),
      Scored(user: "bob", team: "red", points: 3), Scored(user: "cat", team: "blue", points: 9))
    let red = LeaderboardQuery(board: .feature("teams", group: "red"), period: .all)
    #expect(try book.query(red, as: ada).items.map(\.points) == [3, 2])
    #expect(try book.query(red).total == 2 && book.refusal(red, as: .user("cat")) == .forbidden)
    #expect(try book.query(LeaderboardQuery(board: .feature("teams"), period: .all)).total == 0)
    #expect(
      try book.query(CustomBoardsQuery(features: true), as: ada).items.map(\.board) == [.feature("teams")])

    func members() throws -> [UserID] {
      try book.store.read(as: Envelope(.operator)) { try $0.view(Teams.self).byTeam.keys(through: "red") }
    }
    #expect(try members() == ["cat", "ada", "bob"])
    try book.send(EraseUser(user: "ada"), as: .operator)
    #expect(try members() == ["cat", "bob"])
    try book.audit()
  }
}
