import Tallybook
import TallybookSimulation
import TallybookTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct HistoryTests {
  private func answers(_ lines: [String], in store: Store, from perform: Perform) throws -> [JSON] {
    let requests = lines.map { line in
      Result { try Request(line: JSON(parsing: line), from: .operator, catalog: store.catalog) }.mapError(
        Refusal.init)
    }
    return requests.replies(from: perform).map { $0.json() }.map {
      $0["result"] ?? $0["error"]?["code"] ?? .null
    }
  }

  @Test(arguments: [1, 2, 3] as [UInt64])
  func everyWayToTheViewsGivesTheSameAndThePastIsAsItWas(seed: UInt64) throws {
    let book = try TestBook()
    var requests = try RandomRequests(book, seed: seed)
    var doomed: [UserID] = ["user2", "user1"]
    var recorded: [(position: Int, queries: [String], answers: [JSON])] = []
    for round in 1...30 {
      let failed = requests.send(100, to: book).filter { $0["error"]?["code"] == "unavailable" }
      #expect(failed == [])
      if round == 8 || round == 17 { try book.store.maintenance.createSnapshot() }
      if round == 14 || round == 26, let user = doomed.popLast() {
        try book.send(EraseUser(user: user), as: .operator)
      }
      guard round % 6 == 0 else { continue }
      // The answers of this moment, less the users who will be erased.
      // An erasure hands over groups and challenges by events, which are no part of the past.
      let handedOver = doomed.isEmpty ? [] : ["groups", "challenge", "challenges"]
      let queries = requests.askingsOfEveryQuery().filter { !handedOver.contains($0["query"]?.string ?? "") }
        .map(\.description)
      let wanted = try book.store.dryRun { perform in
        for reply in perform(try doomed.map { try Request(EraseUser(user: $0), Envelope(.operator)) }) {
          _ = try reply.get()
        }
        return try answers(queries, in: book.store, from: perform)
      }
      recorded.append((try book.store.position, queries, wanted))
    }
    #expect(try book.store.position > 500)
    #expect(try book.store.audit.replay().map(\.description) == [])

    for (position, queries, wanted) in recorded {
      let found = try answers(
        queries, in: book.store, from: PastBook(of: book.store, at: .position(position)).perform)
      for (index, query) in queries.enumerated() {
        #expect(found[index] == wanted[index], "at \(position): \(query)")
      }
    }
    // Now the live views are a snapshot and its tail.
    try book.store.folder["views"].remove()
    #expect(try book.store.audit.replay().map(\.description) == [])
    #expect(try book.store.audit.verify().position == book.store.position)
  }

  @Test func aDryRunAnswersEverythingAndKeepsNothing() throws {
    let book = try TestBook(users: "ada")
    let before = try book.store.status()
    let lines = [
      #"{"command":"user.register","id":"k","user":"bob","username":"Bob"}"#,
      #"{"command":"activity.set","actor":"bob","date":"2026-03-02","steps":1000}"#,
      #"{"command":"user.register","id":"k","user":"bob","username":"Bob"}"#,
      #"{"query":"score-history","board":"health","user":"bob"}"#,
      #"{"command":"user.erase","user":"ada"}"#,
    ]
    let found = try book.store.dryRun { perform in
      try lines.flatMap { try answers([$0], in: book.store, from: perform) }
    }
    #expect(found[2] == ["user": "bob"])
    #expect(found[3].holds(["items": [["position": 3, "change": 5]]]))
    #expect(try book.store.status() == before)
    #expect(try book.users() == ["ada"])
  }
}
