import Synchronization
import Tallybook

/// A query as a caller asked it.
struct QueryRequest: Sendable {
  let request: Request
  let minPosition: Int
  let principal: Principal

  init(_ endpoint: Endpoint, _ members: [JSON.Member], from principal: Principal) throws {
    try endpoint.admit(principal)
    try endpoint.admit(fields: members.lazy.map(\.name))
    var members = members
    minPosition = try members.take(Endpoint.minPosition, as: Int.self) ?? 0
    request = try endpoint.request(members, from: principal.caller)
    try endpoint.queryGuard?(.object(members), principal)
    self.principal = principal
  }

  /// Nil until the log reaches `minPosition`.
  func reply(in reading: Reading) -> Reply? { reading.position < minPosition ? nil : reading.answer(request) }
}

extension Service {
  /// `GET /v1/queries/NAME`
  func query(_ name: String, _ request: HTTPRequest, from address: IPAddress) async throws -> HTTPResponse {
    let (query, quick) = try await read(for: request, from: address) { principal, reading in
      let query = try self.parseQuery(name, request, from: principal)
      return (
        query, try fairness.queryIfFree(for: principal) { try self.response(to: query, in: reading) } ?? nil
      )
    }
    let response =
      if let quick { quick } else { HTTPResponse(try await answer(query), for: query.principal) }
    return try fairness.responses.counting(response, for: query.principal.party, mayRefuse: true)
  }

  /// Nil until the log reaches `minPosition`.
  private func response(to query: QueryRequest, in reading: Reading) throws -> HTTPResponse? {
    guard reading.position >= query.minPosition else { return nil }
    // A shared line holds the position, which an anonymous caller is not told.
    guard query.principal.caller != .anonymous,
      let shared = try popularAnswers.answer(query.request, in: reading)?.get()
    else { return HTTPResponse(try reading.answer(query.request).get(), for: query.principal) }
    return HTTPResponse { $0.append(shared.line) }
  }

  /// `GET /v1/live/NAME`
  func live(_ name: String, _ request: HTTPRequest, from principal: Principal) async throws -> HTTPResponse {
    let query = try parseQuery(name, request, from: principal)
    guard let holder = principal.holder else { throw Refusal.loginRequired(for: "/v1/live") }
    let stream = try streams.open(for: holder)
    let updates = StreamedQuery(on: stream, of: self)
    do {
      let (observer, _) = try await follow(query, updates.receive)
      stream.onDiscard { [streams] in
        observer.end()
        updates.end()
        streams.forget(stream, of: holder)
      }
    } catch {
      streams.forget(stream, of: holder)
      throw error
    }
    return HTTPResponse(streaming: stream)
  }

  /// Waits for the caller's turn, and for the position that was asked for.
  func answer(_ query: QueryRequest) async throws -> Outcome {
    let reply = try await fairness.query(for: query.principal) { try store.queries.read(query.reply) }
    if let reply { return try reply.get() }
    let (observer, first) = try await follow(query) { _ in }
    observer.end()
    return first.outcome
  }

  private func parseQuery(_ name: String, _ request: HTTPRequest, from principal: Principal) throws
    -> QueryRequest
  {
    let endpoint = try endpoints.named(name, isCommand: false)
    return try QueryRequest(endpoint, endpoint.fields.members(from: request.arguments), from: principal)
  }

  /// Passes on every update, and returns with the first answer.
  private func follow(_ query: QueryRequest, _ receive: @escaping @Sendable (QueryObserver.Update) -> Void)
    async throws
    -> (
      QueryObserver, SharedAnswer
    )
  {
    let waiting = Mutex<CheckedContinuation<QueryObserver.Update, Never>?>(nil)
    let observer = try QueryObserver(
      query.request, minPosition: query.minPosition, identify: query.principal.identify
    ) {
      update in
      receive(update)
      waiting.withLock { $0.take() }?.resume(returning: update)
    }
    let first = await withCheckedContinuation { continuation in
      waiting.withLock { $0 = continuation }
      book.liveQueryHub.add(observer)
    }
    switch first {
    case .answer(let answer): return (observer, answer)
    case .refused(let refusal): throw refusal
    case .closed: throw Refusal.stopping
    }
  }
}
