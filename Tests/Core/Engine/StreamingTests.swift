import Tallybook
import TallybookTesting
import Testing

/// Under a steady load, writing the views is put off.
@Suite struct StreamingTests {
  @Test func everyAcknowledgedSendIsSeenAtOnce() async throws {
    let test = try TestBook(users: "ada")
    let (book, other) = (Book(test.store), Book(try test.reopened()))
    var sent = 0
    // The first round is read by this book, the second by another, and the third after closing.
    for reader in [book, other, nil] {
      try await withThrowingTaskGroup { tasks in
        for _ in 0..<32 {
          tasks.addTask {
            for _ in 0..<30 { try await book.send(PublishPost(feed: .news, text: "Hello"), as: .operator) }
          }
        }
        try await tasks.waitForAll()
      }
      sent += 32 * 30
      if reader == nil { await book.close() }
      #expect(try (reader ?? other).query(FeedQuery(.news), as: .user("ada")).total == sent)
    }
    #expect(try test.store.auditReplay().isEmpty)
  }

  @Test func aRefusalAmidAStreamIsWordedForItsCaller() throws {
    let book = try TestBook()
    let requests = try [
      Request(RegisterUser(user: "ada", username: "Ada", language: .es), Envelope(.operator)),
      Request(PublishPost(feed: .news, text: "Hola"), Envelope(.user("ada"))),
    ]
    let streamed = book.store.perform(requests, expectingMore: true)[1].json()
    #expect(streamed["error"]?["reason"] == "feed_closed")
    #expect(streamed["error"]?["message"]?.string?.contains("You may not") == false)
    #expect(streamed == book.store.perform([requests[1]])[0].json())
  }
}
