import Tallybook

/// `GET /v1/past/leaderboard`: a board as it stood at an earlier moment, for admins.
struct PastBoards: Sendable {
  static let asOf = Field(26, "asOf", .time, traits: .required, "The moment, by the time of recording.")

  /// Each answer replays the log from a snapshot, so these requests are serialized.
  private let turns = KeyedLock()

  func response(to request: HTTPRequest, from principal: Principal, in book: Book, _ endpoints: Endpoints)
    async throws -> HTTPResponse
  {
    let user = try principal.user(of: "/v1/past/leaderboard")
    guard try book.store.read(as: Envelope(.user(user)), { try $0.isAdmin }) else {
      throw Refusal.forbidden("not_permitted", "/v1/past/leaderboard is for admins.")
    }
    let endpoint = try endpoints.named("leaderboard", isCommand: false)
    var members = (endpoint.schema.fields + [Self.asOf]).members(from: request.arguments)
    let time = try members.take(Self.asOf, as: Timestamp.self) ?? book.store.clock()
    _ = try endpoint.schema.validated(members)
    switch JSON.object(members)["board"]?.string.flatMap(BoardID.init) {
    case .health, .focus:
      throw Refusal.forbidden(
        "period_closed",
        "The past of this board would tell how members spent their days, which is theirs alone.")
    case .feature(let name):
      // The operator may read every group's board, so this refuses those that are closed to the admin today.
      try book.store.read(as: Envelope(.user(user))) { _ = try $0.board(ofProjection: name) }
    default: break
    }
    // Run the query as the operator, since the admin may have had no account at that time.
    let query = try endpoint.request(members, from: .operator)
    return try await turns.taking(for: "") {
      if Client.current?.isGone == true { throw Refusal.clientGone }
      let outcome = try await book.asOf(.time(time)).perform([query])[0].get()
      return HTTPResponse([
        "ok": true, "position": JSON(outcome.position),
        "result": Self.withoutAvatars(try outcome.resultJSON()),
      ])
    }
  }

  /// A user may have removed the photo since. Besides, a picture's reference holds the secret that signs its URLs.
  private static func withoutAvatars(_ json: JSON) -> JSON {
    switch json {
    case .array(let items): .array(items.map(withoutAvatars))
    case .object(let members):
      .object(members.filter { $0.name != "avatar" }.map { JSON.Member($0.name, withoutAvatars($0.value)) })
    default: json
    }
  }
}
