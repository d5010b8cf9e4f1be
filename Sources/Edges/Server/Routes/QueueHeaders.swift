import Tallybook

/// The headers of a command from a device's offline queue. `Queued-By` names the user whose token must come
/// with it. `Queued-At` supplies `at` for commands that accept a time.
struct QueueHeaders {
  /// The engine refuses a time that is five minutes ahead, and a wrong clock must not cost a user their command.
  private static let leadMinutes = 4

  private let time: Timestamp?

  init(_ request: HTTPRequest, from principal: Principal) throws {
    if let user = request.headers["queued-by"], user != principal.caller.user?.rawValue {
      throw Refusal(
        .unauthenticated, reason: "other_user", message: "Another user queued this command. Log in as them.")
    }
    time = try request.headers["queued-at"].map { text in
      guard let time = Timestamp(text) else {
        throw Refusal.invalid("bad_value", "Header 'Queued-At' must be \(Shape.time.expectation).")
      }
      return time
    }
  }

  /// The time is set after the command's content is fixed, so a retry with another time is still a duplicate.
  func date(_ command: inout Request, of endpoint: Endpoint, clock: @autoclosure () -> Timestamp) {
    guard let time, command.envelope.at == nil,
      endpoint.fields.contains(where: { $0.name == Endpoint.time.name })
    else { return }
    command.envelope.at = min(time, clock().adding(minutes: Self.leadMinutes))
  }
}
