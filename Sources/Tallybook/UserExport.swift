extension Book {
  /// Produces the export that a mail of the kind `export` offers, in the same form as `GET /v1/export`.
  ///
  /// - Parameters:
  ///   - token: The token from the mail.
  ///   - line: Takes each line of the JSON, without the line break.
  /// - Throws: A `Refusal`, which is `forbidden` if the token is unknown or expired, or what `line` throws.
  public func export(forToken token: String, line: @escaping @Sendable (String) throws -> Void) async throws {
    try await offPool { [store] in
      let user = try store.read(as: Envelope(.anonymous)) { try $0.user(withExportToken: token) }
      try store.export(user, as: .user(user), line: line)
    }
  }
}

extension Store {
  /// A user's export as it is sent over HTTP, without the data that this reader may not see yet.
  package func export(_ user: UserID, as reader: Caller, line: (String) throws -> Void) throws {
    try export(user, padsTimes: true, showing: { try json(of: $0, for: reader) }, line: line)
  }

  /// An answer's points would reveal the correct answer while the question is open.
  private func json(of event: ListedEvent, for reader: Caller) throws -> JSON {
    guard reader != .operator, event.data["points"] != nil, let question = event.data["question"]?.string,
      catalog.queries[QuestionResultsQuery.schema.name] != nil
    else { return event.json }
    do {
      _ = try read(as: Envelope(reader)) {
        try QuestionResultsQuery(question: QuestionID(question)).answer(in: $0)
      }
    } catch let refusal as Refusal where refusal.reason == "not_closed" {
      let data = JSON.object(event.data.members?.filter { $0.name != "points" } ?? [])
      return .object(event.json.members?.map { $0.name == "data" ? JSON.Member("data", data) : $0 } ?? [])
    } catch let refusal as Refusal where refusal.code == .notFound {}
    return event.json
  }
}
