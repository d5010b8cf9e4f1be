import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct HistoryTests {
  @Test func thePastIsFoundByRecordedTimeAndFollowsLaterErasures() async throws {
    let book = try TestBook(users: "ada", "bob", features: [.diaries])
    let start = book.now
    book.now = start.adding(minutes: 10)
    try book.send(AddEntry(text: "Rain"), as: .user("ada"), at: start.adding(days: -1))
    let library = Book(book.store)
    #expect(try await library.asOf(.time(start.adding(milliseconds: -1))).position == 0)
    #expect(
      try await library.asOf(.time(start.adding(minutes: 9))).query(DiaryQuery(), as: .operator) == [])

    let past = try await library.asOf(.time(book.now))
    #expect(try past.query(DiaryQuery(), as: .user("bob")) == ["Rain"])
    try book.send(ForgetUser(user: "ada"), as: .operator)
    #expect(try past.query(DiaryQuery(), as: .user("bob")) == [])
    await #expect(throws: Refusal.self) { try await library.asOf(.position(99)) }
    #expect(book.store.folder["scratch"].entries == [])
    await library.close()
  }

  @Test func aPositionInsideACommandIsThePointBeforeIt() throws {
    let book = try TestBook(allFeatures: [Tallies.first])
    for _ in 0..<2 { try book.send(Step<Stepped>(number: 2), as: .operator) }
    #expect(try (0...4).map { try PastBook(of: book.store, at: .position($0)).position } == [0, 0, 2, 2, 4])
  }
}
