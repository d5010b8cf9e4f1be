import Tallybook
import TallybookTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct ObserveTests {
  @Test func hearsAnotherProcess() async throws {
    let stage = try TestBook(users: "ada")
    let book = Book(try stage.reopened())
    var pages = book.observe(FeedQuery(.news), as: .user("ada")).makeAsyncIterator()
    _ = try await pages.next()
    let shell = try Shell()
    _ = try await offPool { [path = stage.store.folder.path] in
      try shell.tally("--store", path, "do", "post.publish", "--feed", "news", "--text", "Outside")
    }
    #expect(try await pages.next()?.items.map(\.text) == ["Outside"])
  }
}
