import Synchronization
import Tallybook
import TallybookTestSupport
import Testing

/// The latest update of each of many observers.
private final class Audience: Sendable {
  private let book: Book
  private let latest = Mutex<[Int: QueryObserver.Update]>([:])
  let requests: [Request]

  init(_ requests: [Request], in store: Store) throws {
    self.requests = requests
    // However slow the machine, all observers stay in one round.
    book = Book(store, liveQueryTurn: .seconds(3600))
    for (index, request) in requests.enumerated() {
      book.liveQueryHub.add(
        try QueryObserver(request) { [weak self] update in self?.latest.withLock { $0[index] = update } })
    }
  }

  deinit { book.liveQueryHub.close() }

  /// What each has, once a round has passed them all.
  func updates() async throws -> [QueryObserver.Update?] {
    var news = book.observe(FeedQuery(.news), as: .operator).makeAsyncIterator()
    _ = try await news.next()
    // Refusals go out at the end of a round, so it takes a second one to be sure of them.
    for _ in 1...2 {
      try await book.send(PublishPost(feed: .news, text: "News"), as: .operator)
      _ = try await news.next()
    }
    return latest.withLock { latest in requests.indices.map { latest[$0] } }
  }
}

@Suite(.timeLimit(.minutes(15))) struct SharingTests {
  private let users = (0..<8).map { UserID("user\($0)") }
  private let stage: TestBook

  init() throws {
    stage = try TestBook()
    for user in users { try stage.send(RegisterUser(user: user, username: user.rawValue), as: .operator) }
    try stage.send(
      ScheduleShow(show: "s1", title: "Live", starts: stage.now, ends: stage.now.adding(minutes: 90)),
      as: .operator)
    for user in users { try stage.send(AdmitToShow(show: "s1", user: user), as: .operator) }
  }

  @Test func viewersWhoAreAlikeHoldOneAnswer() async throws {
    let audience = try Audience(
      users.map { try Request(FeedQuery(.wall("s1")), Envelope(.user($0))) }, in: stage.store)
    try stage.send(BlockUser(user: users[0]), as: .user(users[1]))
    _ = try await audience.updates()
    try stage.send(PublishPost(post: "p", feed: .wall("s1"), text: "Hello"), as: .user(users[0]))
    var answers: [SharedAnswer] = []
    for case .answer(let answer)? in try await audience.updates() { answers.append(answer) }
    let totals = try answers.map { try $0.outcome.resultJSON()["total"]?.integer }
    #expect(totals == [1, 0, 1, 1, 1, 1, 1, 1])
    #expect(answers.dropFirst(2).allSatisfy { $0 === answers[2] })
  }

  @Test func aPopularAnswerIsSharedOnlyAmongThoseWhoAreAlikeAndUntilTheNextCommit() throws {
    let popular = PopularAnswers()
    /// A query is popular once it is asked twice in quick succession.
    func answer(for user: UserID) throws -> Result<SharedAnswer, Refusal> {
      let request = try Request(FeedQuery(.wall("s1")), Envelope(.user(user)))
      return try stage.store.queries.read { reading in
        try #require((0..<1000).lazy.compactMap { _ in popular.answer(request, in: reading) }.first)
      }
    }
    func total(for user: UserID) throws -> Int? {
      try answer(for: user).get().outcome.resultJSON()["total"]?.integer
    }
    try stage.send(RegisterUser(user: "stranger", username: "Stranger"), as: .operator)
    try stage.send(BlockUser(user: users[0]), as: .user(users[1]))
    #expect(try total(for: users[2]) == 0)
    try stage.send(PublishPost(feed: .wall("s1"), text: "Hello"), as: .user(users[0]))
    #expect(try users.map(total) == [1, 0, 1, 1, 1, 1, 1, 1])
    #expect(throws: Refusal.self) { try total(for: "stranger") }
    #expect(try (0..<1000).contains { _ in try answer(for: users[2]).get() === answer(for: users[3]).get() })
  }

  /// Whatever is shared, each observer must have just what they would get by asking alone.
  @Test(arguments: 1...3 as ClosedRange<UInt64>) func nobodyGetsAnothersAnswer(seed: UInt64) async throws {
    var random = SeededRandom(seed: seed)
    let callers = users.map(Caller.user) + [.operator, .anonymous, .display(of: "s1"), .display(of: "s2")]
    let lines = [
      #"{"query":"feed","feed":"wall:s1"}"#, #"{"query":"feed","feed":"user:user0"}"#,
      #"{"query":"questions","show":"s1"}"#, #"{"query":"questions","show":"s1","open":true}"#,
      #"{"query":"leaderboard","board":"show:s1"}"#,
      #"{"query":"leaderboard","board":"show:s1","friends":true}"#,
      #"{"query":"rank","board":"show:s1"}"#, #"{"query":"profile","user":"user0"}"#,
      #"{"query":"show","show":"s1"}"#, #"{"query":"answers","question":"q0"}"#,
      #"{"query":"post","post":"p0"}"#,
    ]
    var accepted = 0
    for _ in 1...6 {
      let requests = try lines.flatMap { line in
        try callers.shuffled(using: &random).map {
          try Request(line: JSON(parsing: line), from: $0, catalog: stage.store.catalog)
        }
      }
      let audience = try Audience(requests, in: stage.store)
      accepted += stage.run((1...25).map { _ in step(using: &random) }).count { $0["ok"] == true }
      for (request, update) in zip(requests, try await audience.updates()) {
        // A refusal is final, though the right may have come back since.
        guard case .answer(let shared) = try #require(update) else { continue }
        let own = try stage.store.perform([request])[0].get()
        #expect(try shared.outcome.resultJSON() == own.resultJSON(), "\(request.envelope.caller)")
      }
    }
    #expect(accepted > 50)
  }

  private func step(using random: inout SeededRandom) -> String {
    let (user, other) = (Int.random(in: 0..<8, using: &random), Int.random(in: 0..<8, using: &random))
    let (actor, few) = (#""actor":"user\#(user)""#, other % 3)
    let steps = [
      #""post.publish",\#(actor),"post":"p\#(other)","feed":"wall:s1","text":"Hi""#,
      #""post.publish",\#(actor),"feed":"user:user\#(user)","text":"Mine""#,
      #""post.react",\#(actor),"post":"p\#(few)","reaction":"like""#,
      #""post.react",\#(actor),"post":"p\#(other)","reaction":"dislike""#,
      #""user.block",\#(actor),"user":"user\#(other)""#,
      #""friend.connect","user":"user\#(user)","other":"user\#(few)""#,
      #""user.set-role","user":"user\#(few)","role":"\#(user < 4 ? "organizer" : "member")""#,
      #""show.\#(user < 3 ? "dismiss" : "admit")","show":"s1","user":"user\#(other)""#,
      #""show.set-code","show":"s1""#,
      #""question.add","question":"q\#(few)","show":"s1","text":"?","choices":["a","b"],"correct":[0]"#,
      #""question.\#(user == 0 ? "close" : "open")","question":"q\#(few)""#,
      #""quiz.answer",\#(actor),"question":"q\#(few)","choice":0"#,
      #""quiz.answer",\#(actor),"question":"q\#(few)","choice":1"#,
    ]
    return #"{"command":\#(steps[Int.random(in: steps.indices, using: &random)])}"#
  }
}
