import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Builds and sends the requests to one server.
struct Server: Sendable {
  /// The server sends a comment on a stream every 15 seconds, so this much silence means a dead connection.
  private static let longestSilence = Duration.seconds(40)
  private static let longestQueryString = 4096

  let url: URL
  private let timeout: Duration

  init(_ url: URL, options: RemoteBook.Options) throws {
    guard ["http", "https"].contains(url.scheme?.lowercased()), url.host() != nil else {
      throw Refusal.invalid("bad_url", "The server's address must be like https://example.org, not \(url).")
    }
    (self.url, timeout) = (url, max(options.timeout, .seconds(1)))
  }

  func request(
    _ path: String, token: String?, posting body: Data? = nil, as type: String = "application/json"
  )
    -> URLRequest
  {
    var request = URLRequest(url: url.appending(path: path), cachePolicy: .reloadIgnoringLocalCacheData)
    request.timeoutInterval = timeout / .seconds(1)
    request.setValue(token.map { "Bearer " + $0 }, forHTTPHeaderField: "Authorization")
    if let body {
      (request.httpMethod, request.httpBody) = ("POST", body)
      request.setValue(type, forHTTPHeaderField: "Content-Type")
    }
    return request
  }

  func response(to request: URLRequest) async throws -> Response {
    try await Response(Transport.start(request))
  }

  func send(_ command: Call, id: String?, token: String?, headers: [String: String] = [:]) async throws
    -> Response
  {
    var request = request("v1/commands/" + command.name, token: token, posting: Data(command.json.bytes))
    request.setValue(id, forHTTPHeaderField: "Idempotency-Key")
    for (name, value) in headers { request.setValue(value, forHTTPHeaderField: name) }
    return try await response(to: request)
  }

  func ask(_ query: Call, token: String?) async throws -> ResultLine {
    guard let arguments = query.queryString, arguments.utf8.count <= Self.longestQueryString else {
      let line = Data(query.setting("query", to: .string(query.name)).json.bytes)
      return try await response(
        to: request("v1/batch", token: token, posting: line, as: "application/x-ndjson")
      )
      .line()
    }
    var request = request("v1/queries/" + query.name, token: token)
    var parts = request.url.flatMap { URLComponents(url: $0, resolvingAgainstBaseURL: true) }
    parts?.percentEncodedQuery = arguments
    request.url = parts?.url
    return try await response(to: request).line()
  }

  /// Opens one stream for all the queries, each of which has an `id`.
  func follow(_ queries: [Call], token: String) -> Transport.Chunks {
    let lines = JSON.array(queries.map { $0.setting("query", to: .string($0.name)).json })
    var request = request("v1/live", token: token, posting: Data(lines.bytes))
    request.timeoutInterval = Self.longestSilence / .seconds(1)
    return Transport.start(request)
  }

  /// Whether the server accepts commands. A node does so only once it has the whole log.
  var isReady: Bool {
    get async { (try? await response(to: request("readyz", token: nil)))?.json?["ok"] == .boolean(true) }
  }
}

extension Call {
  /// Nil if a list is empty, which a query string cannot say.
  fileprivate var queryString: String? {
    let unreserved = CharacterSet(
      charactersIn: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~")
    func escaped(_ text: String) -> String {
      text.addingPercentEncoding(withAllowedCharacters: unreserved) ?? ""
    }
    guard !fields.contains(where: { $0.value.elements?.isEmpty == true }) else { return nil }
    return fields.filter { !$0.value.isNull }.flatMap { field in
      (field.value.elements ?? [field.value]).map {
        escaped(field.name) + "=" + escaped($0.string ?? $0.description)
      }
    }
    .joined(separator: "&")
  }
}
