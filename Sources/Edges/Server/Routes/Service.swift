import Foundation
import Tallybook

/// Answers requests from a book.
final class Service: Sendable {
  let book: Book
  let endpoints: Endpoints
  let limits: RateLimits
  let fairness: Fairness
  let streams: OpenStreams
  let accounts: AuthHandler
  let deviceCookie: DeviceCookie
  let pictures: PictureHandler?
  let links: PictureLinks
  let popularAnswers = PopularAnswers()
  let pastBoards = PastBoards()
  /// Reads may block on the views, so they get their own pool. Commands use another, so that slow queries
  /// cannot delay them.
  private let readers = WorkerPool("read", count: 2 * ProcessInfo.processInfo.activeProcessorCount)
  private let senders = WorkerPool("send", count: ProcessInfo.processInfo.activeProcessorCount)
  /// A database that has fallen silent holds up only the requests that need it.
  private let databasePool = WorkerPool("database", count: 1)
  let settings: Settings
  private let routes: CustomRoutes
  let tasks: CustomTasks
  private let log: ServerLog
  let metrics = Metrics()
  private let health: HealthChecks
  private let description: OpenAPIRoute

  var store: Store { book.store }

  init(_ book: Book, settings: Settings, routes: CustomRoutes, tasks: CustomTasks, log: ServerLog) {
    self.book = book
    (self.routes, self.tasks) = (routes, tasks)
    self.settings = settings
    self.log = log
    health = HealthChecks(book)
    limits = RateLimits(settings.rates)
    fairness = Fairness(limits)
    streams = OpenStreams(limit: settings.streamsPerUser)
    accounts = AuthHandler(book, limits: limits, settings: settings, log: log)
    endpoints = Endpoints(book.store.catalog, queryGuards: accounts.queryGuards)
    deviceCookie = DeviceCookie(isSecure: settings.mailer.publicURL?.hasPrefix("https:") == true)
    pictures = PictureHandler(book.store, settings: settings.pictures)
    links = PictureLinks(origin: settings.mailer.publicURL, clock: book.store.clock)
    description = OpenAPIRoute(endpoints, of: book.store.catalog)
  }

  /// Returns at once, and calls `reply` on another thread.
  func respond(to request: HTTPRequest, reply: @escaping @Sendable (HTTPResponse) -> Void) {
    let start = ContinuousClock.now
    let route =
      Route(path: request.path).flatMap { $0.isOffered(by: store.catalog) ? $0 : nil }
      ?? routes.match(request.path).map(Route.own)
    let pool: WorkerPool? =
      switch route {
      case .command: senders
      case .query, .live, .liveQueries, .batch, .changes, .file, .qrCode, .pastBoard, .status, .metrics, .own:
        readers
      case .description, .health, .readiness, .page, nil: nil
      }
    Task.detached(executorPreference: pool) {
      let client = Client { [socket = request.socket] in socket?.hasHungUp == true }
      reply(
        await Client.$current.withValue(client) { await self.respond(to: request, on: route, since: start) })
    }
  }

  private func respond(to request: HTTPRequest, on route: Route?, since start: ContinuousClock.Instant) async
    -> HTTPResponse
  {
    let client = request.client(behind: settings.proxies)
    var response: HTTPResponse
    do {
      response = try await self.response(to: request, on: route, from: client.subscriber)
    } catch {
      response = HTTPResponse(refusing: disclosed(Refusal(serving: error)))
      if let throttled = error as? Throttled {
        response.headers.append(("Retry-After", String(throttled.seconds)))
      }
    }
    response.headers.append(("Cache-Control", response.caching))
    response.headers.append(("X-Content-Type-Options", "nosniff"))
    response.headers += settings.crossOrigin.headers(for: request)

    let (kind, duration) = (route?.kind ?? "unknown", start.duration(to: .now))
    metrics.count(kind, status: response.status, duration: duration)
    if settings.logsRequests {
      // Text from the client is never logged, except the name of a known command or query.
      let name = route?.name.flatMap { endpoints.has($0) ? $0 : nil }
      let milliseconds = Int(duration / .milliseconds(1))
      log.note(
        "\(client) \(kind) \(name ?? "-") \(response.status) \(response.reason ?? "-") \(milliseconds)ms")
    }
    return response
  }

  /// Identifies the sender for the upload budget from a request's headers. It returns at once.
  ///
  /// An upload from a caller who may not upload pictures is refused here, before it takes any memory.
  func identifySender(of head: HTTPRequest, reply: @escaping @Sendable (Result<String, any Error>) -> Void) {
    let address = head.client(behind: settings.proxies).subscriber
    Task.detached(executorPreference: senders) { [self] in
      do {
        let principal = try await retryingLogin {
          try store.queries.read { try Principal(head, from: address, in: $0) }
        }
        if head.isPictureUpload { _ = try principal.user(of: head.path) }
        reply(.success(principal.sender))
      } catch {
        // A route of the program's own may have another kind of credentials.
        reply(head.isPictureUpload ? .failure(error) : .success("@\(address)"))
      }
    }
  }

  /// Hides the details of a store failure from the client, since they include file paths.
  func disclosed(_ refusal: Refusal) -> Refusal {
    guard refusal.code == .unavailable,
      !["busy", "stopping", "client_gone"].contains(refusal.reason)
    else { return refusal }
    log.note(refusal.description)
    return Refusal(
      .unavailable, reason: refusal.reason,
      message:
        "The server cannot do this now. A command may or may not have been committed: send it again with the same id."
    )
  }

  private func response(to request: HTTPRequest, on route: Route?, from address: IPAddress) async throws
    -> HTTPResponse
  {
    switch route {
    case .health, .readiness: break
    default: try limits.charge(.init(.address, address))
    }
    if let fault = request.fault { throw fault }
    guard let route else {
      throw Refusal.notFound("unknown_route", "There is no such route. See /openapi.json.")
    }
    if let preflight = settings.crossOrigin.preflight(request, allowing: route.methods) { return preflight }
    guard route.methods.contains(request.method) else {
      var response = HTTPResponse(refusing: .invalid("wrong_method", "This route takes \(route.methods[0])."))
      response.status = 405
      response.headers.append(("Allow", route.methods.joined(separator: ", ")))
      return response
    }
    func principal() async throws -> Principal {
      try await read(for: request, from: address) { principal, _ in principal }
    }

    switch route {
    case .command(let name):
      let principal = try await principal()
      return try await fairness.commands(of: request, from: principal) {
        try await command(name, request, from: principal)
      }
    case .query(let name): return links.signing(try await query(name, request, from: address))
    case .live(let name): return try await live(name, request, from: principal())
    case .liveQueries: return try await liveQueries(request, from: principal())
    case .batch:
      let principal = try await principal()
      return try await fairness.commands(of: request, from: principal, alone: true) {
        try fairness.responses.checkRoom(for: principal.party)
        return try await fairness.responses.counting(
          links.signing(batch(request, from: principal)), for: principal.party, mayRefuse: false)
      }
    case .changes: return try await changes(request, from: principal())
    case .status: return try await status(request, from: address)
    case .metrics: return try await metrics(request, from: address)
    case .own(let match): return try await answer(match, request, from: address)
    case .file(let route): return try await file(route, request, from: principal())
    case .description: return await description.response
    case .health, .readiness:
      try await health.checkQueries()
      if case .readiness = route { try await health.checkCommands() }
      return HTTPResponse(["ok": true, "time": .string(store.clock().padded)])
    case .page(let page): return page.response
    case .qrCode: return try await QRCode.response(to: request, from: principal())
    case .pastBoard: return try await pastBoards.response(to: request, from: principal(), in: book, endpoints)
    }
  }

  /// Finds out who the request is from, counts it against their limit, and runs `body` in the same read.
  func read<Result>(
    for request: HTTPRequest, from address: IPAddress, _ body: (Principal, Reading) throws -> Result
  ) async throws -> Result {
    try await retryingLogin {
      try store.queries.read { reading in
        let principal = try Principal(request, from: address, in: reading)
        try fairness.admit(principal)
        return try body(principal, reading)
      }
    }
  }

  private func retryingLogin<Result>(_ attempt: () throws -> Result) async throws -> Result {
    do { return try attempt() } catch let refusal as Refusal where refusal == .loginEnded && store.node != nil
    {
      // Another node may have given out the token a moment ago.
      await waitingForDatabase { [store] in store.follower?.refresh() }
      return try attempt()
    }
  }

  func waitingForDatabase(_ body: @Sendable () throws -> Void) async rethrows {
    try await withTaskExecutorPreference(databasePool) { try body() }
  }
}
