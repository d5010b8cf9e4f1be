import TallybookCore
import TallybookCoreTestSupport
import Testing

/// Returns its user, so that a reply shows which command it belongs to.
private struct JoinAndEcho: CodableCommand {
  static let name = "join-and-echo"
  static let access = Access.operator
  let user: UserID

  func decide(in context: DecisionContext) throws -> UserID {
    try context.send(Join(user: user), as: .operator)
    return user
  }
}

@Suite(.timeLimit(.minutes(15))) struct CommitterTests {
  @Test func everyAcknowledgedSendIsSeenAtOnce() async throws {
    let test = try TestBook(users: "ada")
    let (book, other) = (Book(test.store), Book(try test.reopened()))
    var sent = 0
    // The first round is read by this book, the second by another, and the third after closing.
    for reader in [book, other, nil] {
      try await withThrowingTaskGroup { tasks in
        for _ in 0..<96 {
          tasks.addTask {
            for _ in 0..<15 { try await book.send(WriteNote(text: "Hello"), as: .operator) }
          }
        }
        try await tasks.waitForAll()
      }
      sent += 96 * 15
      if reader == nil { await book.close() }
      #expect(try (reader ?? other).query(NotesQuery(), as: .user("ada")).count == sent)
    }
    #expect(try test.store.audit.replay().isEmpty)
  }

  @Test func concurrentSendsEachGetTheirOwnReply() async throws {
    let test = try TestBook(features: [Feature("echo", commands: [JoinAndEcho.self])])
    let book = Book(test.store)
    // An erasure ends a group early, and what waits behind it must still be run once.
    let positions = try await withThrowingTaskGroup { tasks in
      for task in 0..<96 {
        tasks.addTask {
          var positions: [Int] = []
          for round in 0..<12 {
            let user = UserID("user-\(task)-\(round)")
            let receipt = try await book.send(JoinAndEcho(user: user), as: .operator)
            #expect(receipt.result == user)
            positions.append(receipt.position)
            guard (task + round).isMultiple(of: 40) else { continue }
            positions.append(try await book.send(ForgetUser(user: user), as: .operator).position)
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
}
