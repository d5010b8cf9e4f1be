import Tallybook

extension Service {
  private enum Step {
    /// Shares a commit with its neighbours.
    case plain(Request)
    case guarded(Order)
    case query(Inquiry)
  }

  private static let lineLimit = 1000
  /// Once the answers have grown to this, further queries are refused.
  private static let answerLimit = 8 << 20

  /// `POST /v1/batch`
  func batch(_ request: HTTPRequest, from visitor: Visitor) async throws -> HTTPResponse {
    let user = try visitor.user(of: "/v1/batch")
    let lines = request.body.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
      .enumerated()
      .filter { !$0.element.allSatisfy(" \t\r".utf8.contains) }
    guard lines.count <= Self.lineLimit else {
      throw Refusal.tooLarge("batch_too_long", "A batch may hold \(Self.lineLimit) lines at most.")
    }
    try limits.charge(.init(.user, user.rawValue), count: lines.count / 10)

    var answers: [UInt8] = []
    var numbers = lines.map { $0.offset + 1 }[...]
    func write(_ reply: Reply) {
      answers += ByteWriter.collect { reply.mapError(disclosed).write(line: numbers.removeFirst(), to: &$0) }
      answers.append(UInt8(ascii: "\n"))
    }
    var group: [Result<Request, Refusal>] = []
    func commit() async {
      guard !group.isEmpty else { return }
      group.merging(await book.submit(group.accepted)).forEach(write)
      group = []
    }
    func alone(_ work: () async throws -> Outcome) async {
      await commit()
      do { write(.success(try await work())) } catch { write(.failure(Refusal(serving: error))) }
    }

    for (_, line) in lines {
      switch Result(catching: { try step(line, from: visitor) }) {
      case .failure(let error): group.append(.failure(Refusal(error)))
      case .success(.plain(let request)): group.append(.success(request))
      case .success(.guarded(let order)): await alone { try await accounts.perform(order) }
      case .success(.query(let inquiry)):
        await alone {
          guard answers.count < Self.answerLimit else {
            throw Refusal.tooLarge(
              "answers_too_long", "This batch's answers have reached 8 MiB. Ask in another.")
          }
          try limits.charge(.init(.user, user.rawValue))
          return try await answer(inquiry)
        }
      }
    }
    await commit()
    return HTTPResponse(.bytes(answers), type: "application/x-ndjson")
  }

  private func step(_ line: ArraySlice<UInt8>, from visitor: Visitor) throws -> Step {
    var members = try line.withUnsafeBytes { try JSON(parsing: $0) }.members ?? []
    let heads = members.filter { $0.name == "command" || $0.name == "query" }
    guard heads.count == 1, let name = heads[0].value.string else { throw Refusal.noName }
    members.removeAll { $0.name == heads[0].name }
    let endpoint = try endpoints.named(name, isCommand: heads[0].name == "command")
    let id = try members.take(Field(1, "id", .id(of: "command"), ""), as: String.self)
    guard endpoint.isCommand else { return .query(try Inquiry(endpoint, members, from: visitor)) }
    let order = try Order(endpoint, members, id: id, from: visitor)
    return try plainRequest(for: order).map(Step.plain) ?? .guarded(order)
  }
}

extension Refusal {
  fileprivate static let noName = invalid(
    "no_name", "A line must be a JSON object with exactly one 'command' or 'query'.")
}
