/// Which other sites' pages may call the server from a browser.
struct CrossOrigin {
  /// Such as `https://app.example.org`, or `*` for any.
  var origins: Set<String> = []

  /// The response to a CORS preflight request; nil for any other request.
  func preflight(_ request: HTTPRequest, allowing methods: [String]) -> HTTPResponse? {
    guard request.method == "OPTIONS", request.headers["access-control-request-method"] != nil,
      allowedOrigin(of: request) != nil
    else { return nil }
    var response = HTTPResponse(.bytes([]), type: nil)
    response.status = 204
    response.headers += [
      ("Access-Control-Allow-Methods", methods.filter { $0 != "HEAD" }.joined(separator: ", ")),
      ("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Queued-At, Queued-By"),
      ("Access-Control-Max-Age", "7200"),
    ]
    return response
  }

  func headers(for request: HTTPRequest) -> [(name: String, value: String)] {
    guard !origins.isEmpty else { return [] }
    guard let origin = allowedOrigin(of: request) else { return [("Vary", "Origin")] }
    return [
      ("Vary", "Origin"), ("Access-Control-Allow-Origin", origin),
      ("Access-Control-Expose-Headers", "Retry-After"),
    ]
  }

  private func allowedOrigin(of request: HTTPRequest) -> String? {
    request.headers["origin"].flatMap { origins.contains("*") ? "*" : origins.contains($0) ? $0 : nil }
  }
}
