import Tallybook

/// The custom routes of an embedding program, indexed for lookup.
struct CustomRoutes: Sendable {
  /// The routes that fit one path, whatever their methods.
  struct Match: Sendable {
    let candidates: [(route: ServerRoute, parameters: [String: String])]

    var methods: [String] {
      let names = candidates.flatMap {
        $0.route.method == .get ? ["GET", "HEAD"] : [$0.route.method.rawValue]
      }
      return names.reduce(into: []) { if !$0.contains($1) { $0.append($1) } }
    }
  }

  private let routes: [(route: ServerRoute, parts: [Substring])]

  /// Refuses a route that could never be reached.
  init(_ routes: [ServerRoute]) throws(StartFailure) {
    var shapes: Set<[Substring]> = []
    for route in routes {
      let (name, parts) = ("Route \(route.method.rawValue) \(route.path)", Self.parts(of: route.path))
      guard route.path.hasPrefix("/"), !route.path.contains("?"), !parts.contains(":") else {
        throw StartFailure(.usage, "\(name) must have a path such as /cards/:user.")
      }
      guard Route(path: route.path) == nil else {
        throw StartFailure(.usage, "\(name) has a path of the server's own.")
      }
      guard shapes.insert([route.method.rawValue[...]] + parts.map { $0.hasPrefix(":") ? ":" : $0 }).inserted
      else {
        throw StartFailure(.usage, "\(name) is listed twice.")
      }
    }
    self.routes = routes.map { ($0, Self.parts(of: $0.path)) }
  }

  func match(_ path: String) -> Match? {
    let given = Self.parts(of: path)
    let candidates = routes.compactMap {
      route, parts -> (route: ServerRoute, parameters: [String: String])? in
      guard parts.count == given.count else { return nil }
      var parameters: [String: String] = [:]
      for (part, word) in zip(parts, given) {
        guard part.hasPrefix(":") ? !word.isEmpty : part == word else { return nil }
        if part.hasPrefix(":") { parameters[String(part.dropFirst())] = String(word) }
      }
      return (route, parameters)
    }
    return candidates.isEmpty ? nil : Match(candidates: candidates)
  }

  private static func parts(of path: String) -> [Substring] {
    path.split(separator: "/", omittingEmptySubsequences: false)
  }
}

extension Service {
  /// Runs the handler. `match` must have a route for the request's method.
  func answer(_ match: CustomRoutes.Match, _ request: HTTPRequest, from address: IPAddress) async throws
    -> HTTPResponse
  {
    let method = request.method == "HEAD" ? "GET" : request.method
    let (route, parameters) =
      match.candidates.first { $0.route.method.rawValue == method } ?? match.candidates[0]
    let principal = try await admit(request, from: address, to: route.path, for: route.audience)
    return try await fairness.commands(of: request, from: principal) {
      try fairness.responses.checkRoom(for: principal.party)
      let own = ServerRequest(book: book, caller: principal.caller, parameters: parameters, request: request)
      // The handler may be slow, so it must not run on the threads that answer the book's queries.
      let answer = try await withTaskExecutorPreference(globalConcurrentExecutor) {
        try await route.handler(own)
      }
      guard (200...599).contains(answer.status) else {
        throw Refusal(
          .unavailable, reason: "failed", message: "Route \(route.path) gave status \(answer.status).")
      }
      var response = HTTPResponse(.bytes(Array(answer.body)), type: nil)
      response.status = answer.status
      response.headers += answer.headers.map { ($0.key, $0.value) }
      return try fairness.responses.counting(response, for: principal.party, mayRefuse: false)
    }
  }

  /// Identifies the caller, and refuses a caller outside the route's audience.
  func admit(
    _ request: HTTPRequest, from address: IPAddress, to route: String, for audience: ServerRoute.Audience
  )
    async throws -> Principal
  {
    try await read(for: request, from: address) { principal, reading in
      guard audience != .anyone else { return principal }
      let context = try reading.context(for: Envelope(.user(principal.user(of: route))))
      guard try audience == .users || (audience == .staff ? context.isStaff : context.isAdmin) else {
        throw Refusal.forbidden("not_permitted", "\(route) is for \(audience).")
      }
      return principal
    }
  }
}
