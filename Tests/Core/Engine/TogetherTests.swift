import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct TogetherTests {
  private let test: TestBook
  private let book: Book
  private let bob: UserID = "bob"
  private let join = Join(user: "bob")
  private let add = AddEntry(text: "Rain")

  init() throws {
    test = try TestBook(users: "ada", features: [.diaries])
    book = Book(test.store)
  }

  @Test func eachSeesThoseBeforeItAndARetryGivesTheFirstResults() async throws {
    for isRetry in [false, true] {
      let receipt = try await book.send(
        together: (join, as: .operator), (add, as: .user(bob)), (add, as: .user(bob)), id: "k")
      #expect(receipt.result.1 == 1 && receipt.result.2 == 2)
      #expect(try receipt.isDuplicate == isRetry && receipt.position == test.store.position)
      try test.store.maintenance.rebuild()
    }
    #expect(try test.events(ofType: EntryAdded.name).count == 2)
  }

  @Test func aRefusalTakesBackTheEventsKeysAndErasuresBeforeIt() async throws {
    let refusal = await #expect(throws: Refusal.self) {
      try await book.send(
        together: [(join, .operator), (ForgetUser(user: "ada"), .operator), (add, .user("ada"))], id: "k")
    }
    #expect(refusal?.reason == "unknown_actor")
    #expect(try test.store.position == 1 && test.store.erasures() == [])
    try await book.send(join, as: .operator, id: "k")
    try await book.send(add, as: .user("ada"))
    try test.audit()
  }

  @Test func theSameIDWithMoreFewerOrOtherCommandsIsRefused() async throws {
    let first: [(any BookCommand, as: Caller)] = [(join, .operator), (add, .user("bob"))]
    try await book.send(together: first, id: "k")
    for other in [[first[0]], first + [(Tick(), .operator)], [first[0], (add, .user("ada"))]] {
      let refusal = await #expect(throws: Refusal.self) { try await book.send(together: other, id: "k") }
      #expect(refusal?.code == .idReused)
    }
    #expect(try test.events(ofType: EntryAdded.name).count == 1)
  }

  @Test func queriesInOneReadSeeOnePosition() throws {
    let diary = DiaryQuery()
    let counts = try book.read(as: .user("ada")) { context in
      let before = try context.query(diary).count
      try test.send(add, as: .user("ada"))
      return try [before, context.query(diary).count]
    }
    #expect(counts == [0, 0])
    #expect(try book.query(diary, as: .user("ada")) == ["Rain"])
    #expect(throws: Refusal.self) { try book.read(as: .anonymous) { try $0.query(diary) } }
  }
}
