import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// An HTTP response, from the server or from a proxy.
struct Response: Sendable {
  let head: HTTPURLResponse
  let body: Data

  /// Reads a transfer to its end. With a file, the body of a success goes there.
  init(_ chunks: Transport.Chunks, savingTo file: FileHandle? = nil) async throws {
    var (head, body) = (nil as HTTPURLResponse?, Data())
    for try await chunk in chunks {
      head = chunk.head
      if let file, chunk.head.statusCode == 200 {
        try file.write(contentsOf: chunk.data)
      } else {
        body += chunk.data
      }
    }
    try Task.checkCancellation()
    guard let head else { throw Refusal.unreachable("There was no answer.") }
    (self.head, self.body) = (head, body)
  }

  init(head: HTTPURLResponse, body: Data) { (self.head, self.body) = (head, body) }

  /// The delay in `Retry-After`, capped at an hour.
  var retryAfter: Duration {
    .seconds(min(max(head.value(forHTTPHeaderField: "Retry-After").flatMap { Int($0) } ?? 0, 0), 3600))
  }

  var json: JSON? { try? body.withUnsafeBytes { try JSON(parsing: $0) } }

  func line() throws(Refusal) -> ResultLine {
    guard let line = try ResultLine(json) else { throw failure }
    return line
  }

  /// The refusal for an unexpected response. A response that holds none, such as a proxy's page, counts as unreachable.
  var failure: Refusal {
    Refusal(in: json)
      ?? (head.statusCode == Refusal.Code.tooLarge.httpStatus
        ? .tooLarge("body_too_long", "The request is too large for a proxy in front of the server.")
        : .unreachable("An answer with status \(head.statusCode) is not a Tallybook server's."))
  }
}

/// The answer to an accepted command or query.
struct ResultLine: Sendable {
  /// Zero for an anonymous caller, from whom the server hides the position.
  let position: Int
  let isDuplicate: Bool
  let result: JSON

  /// Nil if the JSON is not a result line. Throws the line's refusal, if it has one.
  init?(_ json: JSON?) throws(Refusal) {
    if let refusal = Refusal(in: json) { throw refusal }
    guard let json, json["ok"] == .boolean(true), let result = json["result"] else { return nil }
    (position, isDuplicate, self.result) = (
      json["position"]?.integer ?? 0, json["duplicate"] == .boolean(true), result
    )
  }
}

extension Refusal {
  static let notLoggedIn = Refusal(.unauthenticated, reason: "login_required", message: "Log in first.")
  static let closed = Refusal(.unavailable, reason: "closed", message: "The book has been closed.")

  static func unreachable(_ cause: String) -> Refusal {
    Refusal(.unavailable, reason: "unreachable", message: "The server cannot be reached. \(cause)")
  }

  /// The `error` of a result line, if it has one.
  init?(in line: JSON?) {
    guard let error = line?["error"], let code = error["code"]?.string, let reason = error["reason"]?.string
    else { return nil }
    self.init(Code(rawValue: code) ?? .unavailable, reason: reason, message: error["message"]?.string ?? code)
  }

  /// Wraps an error from the device's files or credential store. A `Refusal` is passed on unchanged.
  init(onDevice error: any Error) {
    self =
      error as? Refusal
      ?? Refusal(.unavailable, reason: "storage_failed", message: "The device's storage failed: \(error)")
  }

  /// Whether a retry of the request may succeed. A wrong server address counts, so that it cannot empty a queue.
  var isTemporary: Bool {
    code == .unavailable || code == .rateLimited || reason == "unknown_route" || isLag
  }

  /// Whether the server's log has not yet reached this client's last write.
  var isLag: Bool { reason == "position_not_reached" }
}
