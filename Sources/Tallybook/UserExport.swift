extension Book {
  /// Gives the export that a mail of the kind `export` has promised, as `GET /v1/export` gives it.
  ///
  /// - Parameters:
  ///   - token: The token from the mail.
  ///   - line: Takes each line of the JSON, without its end.
  /// - Throws: A `Refusal`, which is `forbidden` if the token is unknown or expired, or what `line` throws.
  public func export(forToken token: String, line: @escaping @Sendable (String) throws -> Void) async throws {
    try await offPool { [store] in
      let user = try store.read(as: Envelope(.anonymous)) { try $0.user(withExportToken: token) }
      try store.export(user, as: .user(user), line: line)
    }
  }
}

extension Store {
  /// A user's export as it goes over HTTP, without what this reader may not know yet.
  package func export(_ user: UserID, as reader: Caller, line: (String) throws -> Void) throws {
    try export(user, padsTimes: true, showing: { try json(of: $0, for: reader) }, line: line)
  }

  /// An answer's points would give the key away while its question is open.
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
