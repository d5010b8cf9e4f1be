import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct ExactlyOnceTests {
  private let book: TestBook

  init() throws { book = try TestBook(users: "ada", "bob", features: [.diaries]) }

  @Test func aRetryGivesTheFirstResultInTheSameCommitLaterAndAfterARebuild() throws {
    let line = #"{"command":"entry.add","id":"k","actor":"ada","text":"Write","mood":2}"#
    let reordered = #"{"mood":2.0,"text":"Write","actor":"ada","id":"k","command":"entry.add"}"#
    var replies = book.run([line, reordered]) + book.run([line])
    try book.store.maintenance.rebuild()
    replies += book.run([reordered])
    #expect(replies.map { $0["duplicate"] == true } == [false, true, true, true])
    #expect(Set(replies.map { "\($0["position"] ?? .null) \($0["result"] ?? .null)" }).count == 1)
    let typed = try book.send(AddEntry(text: "Write", mood: 2), as: .user("ada"), id: "k")
    #expect(typed == 1 && replies[0]["result"]?["value"] == 1)
    #expect(try book.store.position == 3)
  }

  @Test func aCommandThatChangedNothingStaysWithoutEffect() throws {
    let remove = #"{"command":"entry.remove","id":"f","actor":"ada","text":"Write"}"#
    #expect(book.run([remove])[0].holds(["ok": true, "position": 2]))
    try book.send(AddEntry(text: "Write"), as: .user("ada"))
    try book.store.folder["views"].remove()
    #expect(book.run([remove])[0].holds(["duplicate": true, "position": 2]))
    #expect(try book.store.position == 3)
  }

  @Test func afterAnErasureAnIdConfirmsNoGuess() throws {
    let failures = try book.failures(
      in: """
        {"command":"entry.add","id":"k","actor":"ada","text":"Rain"}
        {"command":"entry.remove","id":"none","actor":"ada","text":"Snow"}
        {"command":"user.forget","id":"e","user":"ada"}
        {"command":"user.forget","id":"e","user":"ada"} => "duplicate"
        {"command":"entry.add","id":"k","actor":"ada","text":"Sun"} => "duplicate"
        {"command":"entry.remove","id":"none","actor":"ada","text":"Sun"} => "duplicate"
        """)
    #expect(failures == [])
  }

  @Test func manyTasksRacingForOneTitleLeaveOneWinner() async throws {
    let books = [Book(book.store), Book(try book.reopened(features: Feature.base + [.diaries]))]
    let outcomes = await withTaskGroup(of: Refusal.Code?.self) { group in
      for index in 0..<200 {
        group.addTask {
          do {
            try await books[index % 2].send(WriteNote(title: "Zed", text: "\(index)"), as: .operator)
          } catch {
            return Refusal(error).code
          }
          return nil
        }
      }
      return await group.reduce(into: []) { $0.append($1) }
    }
    for book in books { await book.close() }
    #expect(outcomes.count { $0 == nil } == 1)
    #expect(outcomes.count { $0 == .conflict } == 199)
  }
}
