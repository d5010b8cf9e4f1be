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
        for _ in 0..<96 {
          tasks.addTask {
            for _ in 0..<15 { try await book.send(PublishPost(feed: .news, text: "Hello"), as: .operator) }
          }
        }
        try await tasks.waitForAll()
      }
      sent += 96 * 15
      if reader == nil { await book.close() }
      #expect(try (reader ?? other).query(FeedQuery(.news), as: .user("ada")).total == sent)
    }
    #expect(try test.store.auditReplay().isEmpty)
  }

  @Test func sendsThatTakeTurnsEachGetTheirOwnReply() async throws {
    let test = try TestBook()
    let book = Book(test.store)
    // An erasure ends a run of turns early, and what was taken with it must still be run once.
    let positions = try await withThrowingTaskGroup { tasks in
      for task in 0..<96 {
        tasks.addTask {
          var positions: [Int] = []
          for round in 0..<12 {
            let user = UserID("user-\(task)-\(round)")
            let receipt = try await book.send(
              RegisterUser(user: user, username: "Fan\(task)x\(round)"), as: .operator)
            #expect(receipt.result.user == user)
            positions.append(receipt.position)
            guard (task + round).isMultiple(of: 40) else { continue }
            positions.append(try await book.send(EraseUser(user: user), as: .operator).position)
          }
          return positions
        }
      }
      return try await tasks.reduce([], +)
    }
    await book.close()
    #expect(positions.sorted() == Array(1...positions.count))
    #expect(try test.store.erasures().count == positions.count - 96 * 12)
    try test.audit()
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
