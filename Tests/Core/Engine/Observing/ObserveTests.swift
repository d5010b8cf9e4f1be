import TallybookCore
import TallybookCoreTestSupport
import Testing

private struct TodayQuery: CodableQuery {
  static let name = "today"
  static let access = Access.users

  func answer(in context: Context) -> LocalDate { Zone.utc.date(at: context.now) }
}

extension TestBook {
  fileprivate func addEntry(_ text: String) throws { try send(AddEntry(text: text), as: .user("cy")) }
}

extension Book {
  /// Returns once every observer that began earlier has been brought up to date.
  fileprivate func settle() async throws {
    var notes = observe(NotesQuery(), as: .operator).makeAsyncIterator()
    _ = try await notes.next()
    try await send(WriteNote(text: "News"), as: .operator)
    _ = try await notes.next()
  }
}

@Suite(.timeLimit(.minutes(15))) struct ObserveTests {
  private let test: TestBook
  /// Another opening of the store, which hears of `test`'s writes as another process would.
  private let book: Book
  private let diary = DiaryQuery(author: "cy")

  init() throws {
    let features = [Feature.diaries, Feature("today", queries: [TodayQuery.self])]
    test = try TestBook(users: "ada", "bob", "cy", features: features)
    book = Book(try test.reopened(features: Feature.base + features))
  }

  @Test func givesTheResultAndThenOnlyChanges() async throws {
    var results = book.observe(diary, as: .user("ada")).makeAsyncIterator()
    #expect(try await results.next()?.count == 0)
    try test.addEntry("one")
    #expect(try await results.next() == ["one"])
    try await book.settle()
    try test.addEntry("two")
    #expect(try await results.next() == ["one", "two"])
  }

  @Test func aSlowConsumerSkipsToTheLatest() async throws {
    var results = book.observe(diary, as: .user("ada")).makeAsyncIterator()
    _ = try await results.next()
    for number in 1...5 {
      try test.addEntry("p\(number)")
      try await book.settle()
    }
    #expect(try await results.next()?.count == 5)
  }

  @Test func whatChangedBackMeanwhileIsNoNews() async throws {
    var results = book.observe(diary, as: .user("ada")).makeAsyncIterator()
    _ = try await results.next()
    try test.addEntry("oops")
    try await book.settle()
    try test.send(RemoveEntry(text: "oops"), as: .user("cy"))
    try await book.settle()
    await book.close()
    #expect(try await results.next() == nil)
  }

  @Test func followsTheClockWithoutACommit() async throws {
    var days = book.observe(TodayQuery(), as: .user("ada")).makeAsyncIterator()
    #expect(try await days.next() == day("2026-06-01"))
    test.now = test.now.adding(days: 2)
    #expect(try await days.next() == day("2026-06-03"))
  }

  @Test func throwsOnceTheRightIsLostAndGivesNothingMore() async throws {
    var ada = book.observe(diary, as: .user("ada")).makeAsyncIterator()
    var bob = book.observe(diary, as: .user("bob")).makeAsyncIterator()
    _ = try await (ada.next(), bob.next())
    try test.addEntry("unread")
    try test.send(BarReader(reader: "ada"), as: .operator)
    try await book.settle()
    #expect(await #expect(throws: Refusal.self) { try await ada.next() }?.code == .forbidden)
    #expect(try await ada.next() == nil)
    #expect(try await bob.next()?.count == 1)
    try test.send(ForgetUser(user: "bob"), as: .operator)
    #expect(await #expect(throws: Refusal.self) { try await bob.next() }?.reason == "unknown_actor")
  }

  @Test func throwsWhatTheQueryWould() async throws {
    for (query, caller, code) in [
      (diary, Caller.anonymous, Refusal.Code.unauthenticated),
      (DiaryQuery(author: "eve"), .operator, .notFound),
      (DiaryQuery(author: "not an id"), .operator, .invalid),
    ] {
      var results = book.observe(query, as: caller).makeAsyncIterator()
      #expect(await #expect(throws: Refusal.self) { try await results.next() }?.code == code)
    }
  }

  @Test func endsOnCancellationAndOnClosing() async throws {
    let (started, start) = AsyncStream<Void>.makeStream()
    func count() -> Task<Int, any Error> {
      Task {
        try await book.observe(diary, as: .operator).reduce(0) { count, _ in
          start.yield()
          return count + 1
        }
      }
    }
    let (cancelled, closed) = (count(), count())
    for await _ in started.prefix(2) {}
    cancelled.cancel()
    #expect(try await cancelled.value == 1)
    await book.close()
    #expect(try await closed.value == 1)
    #expect(try await count().value == 0)
  }
}
