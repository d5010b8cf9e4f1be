import Tallybook

extension Service {
  /// `POST /v1/live`: several queries on one stream. A refused query does not end the others.
  func liveQueries(_ request: HTTPRequest, from principal: Principal) throws -> HTTPResponse {
    guard let holder = principal.holder else { throw Refusal.loginRequired(for: "/v1/live") }
    let lines = try RequestLines(request).all.map { try RequestLine($0.text, number: $0.number) }
    let names = lines.map { $0.id ?? String($0.number) }
    guard !lines.isEmpty else { throw Refusal.invalid("no_queries", "Give at least one query.") }
    guard Set(names).count == names.count else {
      throw Refusal.invalid("repeated_id", "Each query needs an 'id' of its own.")
    }
    guard lines.count <= streams.queriesPerStream else {
      throw Refusal.tooLarge(
        "too_many_queries", "A stream may follow \(streams.queriesPerStream) queries at most.")
    }
    try limits.charge(.init(.user, holder), count: lines.count - 1)

    let stream = try streams.open(for: holder, queryCount: lines.count)
    let queries = names.map { StreamedQuery(named: $0, on: stream, of: self) }
    let observers = zip(lines, queries).compactMap { line, query -> QueryObserver? in
      do {
        let endpoint = try endpoints.named(line.name, isCommand: line.isCommand)
        let asked = try QueryRequest(endpoint, line.fields, from: principal)
        return try QueryObserver(
          asked.request, minPosition: asked.minPosition, identify: principal.identify,
          receive: query.receive)
      } catch {
        query.receive(.refused(Refusal(error)))
        return nil
      }
    }
    stream.onDiscard { [streams] in
      for observer in observers { observer.end() }
      for query in queries { query.end() }
      streams.forget(stream, of: holder)
    }
    observers.forEach(book.liveQueryHub.add)
    return HTTPResponse(streaming: stream)
  }
}

/// Turns one query's updates into events of a stream.
struct StreamedQuery: Sendable {
  private let name: String?
  private let stream: EventStream
  private let service: Service
  private let answers: SignedUpdates

  init(named name: String? = nil, on stream: EventStream, of service: Service) {
    (self.name, self.stream, self.service) = (name, stream, service)
    answers = SignedUpdates(service.links) {
      stream.send(EventStream.Event(name: name, data: $0.data, version: $0.version))
    }
  }

  func receive(_ update: QueryObserver.Update) {
    switch update {
    case .answer(let answer): answers.send(answer)
    case .refused(let refusal): end(with: service.disclosed(refusal))
    case .closed: end(with: .stopping)
    }
  }

  /// Stops renewing the signed URLs of the last answer.
  func end() { answers.end() }

  private func end(with refusal: Refusal) {
    end()
    stream.send(EventStream.Event(name: name, data: Reply.failure(refusal).json().bytes), isLast: true)
  }
}

extension HTTPResponse {
  init(streaming stream: EventStream) {
    self.init(.events(stream), type: "text/event-stream")
    // nginx would otherwise hold events back.
    headers.append(("X-Accel-Buffering", "no"))
  }
}
