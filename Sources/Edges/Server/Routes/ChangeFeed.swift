import Tallybook

/// `GET /v1/changes`: a user's health and focus events, in the order of the log.
enum ChangeFeed {
  static let after = Field(
    1, "after",
    .formatted(examples: ["the 'cursor' of an earlier answer"]) { HistoryCursor($0)?.description },
    "The `cursor` of an earlier answer. By default the start of the log.")
  static let limit = Field(2, "limit", .integer(1...1000), default: "20", "The most events to give.")
  static let schema = Schema(
    "changes", "The caller's health and focus events, for their other devices.", [after, limit])

  /// A page ends early once it is this long, since an event may hold thousands of samples.
  private static let sizeLimit = 4 << 20

  static func bounds(in arguments: [(name: String, value: String)]) throws -> (
    start: HistoryCursor?, count: Int
  ) {
    var members = schema.fields.members(from: arguments)
    _ = try schema.validated(members)
    return try (
      members.take(after, as: String.self).flatMap(HistoryCursor.init(_:)),
      members.take(limit, as: Int.self) ?? 20
    )
  }

  static func page(of user: UserID, after start: HistoryCursor?, count: Int, in store: Store)
    throws -> JSON
  {
    guard try start?.isOnHistory(of: store) != false else {
      throw Refusal.conflict(
        "other_history",
        "Field 'after' is from another history, such as before a restore. Start again without it.")
    }
    let (found, position) = try store.queries.read { reading in
      let changes: Changes = reading.context(for: Envelope(.user(user))).view()
      return (try changes.of(user, after: start?.position ?? 0, limit: count), reading.position)
    }

    var (items, size) = ([JSON](), 0)
    for event in found.positions where size < sizeLimit {
      try store.history.list(from: event, through: event, filter: EventFilter()) {
        items.append($0.shape(in: store.catalog).paddingTimes(in: $0.json))
      }
      size += items.last?.bytes.count ?? 0
    }
    let hasMore = items.count < found.total
    let end = hasMore ? found.positions[items.count - 1] : max(position, start?.position ?? 0)
    let cursor = try HistoryCursor(at: end, in: store).map { JSON.string($0.description) } ?? .null
    return [
      "ok": true, "position": JSON(position),
      "result": [
        "items": .array(items), "total": JSON(found.total), "next": hasMore ? cursor : .null,
        "cursor": cursor,
      ],
    ]
  }
}

extension Service {
  /// `GET /v1/changes`
  func changes(_ request: HTTPRequest, from principal: Principal) async throws -> HTTPResponse {
    let user = try principal.user(of: "/v1/changes")
    let (start, count) = try ChangeFeed.bounds(in: request.arguments)
    // The cursor may come from a node that is further ahead. Only the database can confirm that.
    if let start, let node = store.node, try start.position > store.position {
      try await waitingForDatabase { [store] in
        try node.follow()
        store.follower?.refresh()
      }
    }
    let response = try await fairness.query(for: principal) {
      HTTPResponse(try ChangeFeed.page(of: user, after: start, count: count, in: store))
    }
    return try fairness.responses.counting(response, for: principal.party, mayRefuse: true)
  }
}
