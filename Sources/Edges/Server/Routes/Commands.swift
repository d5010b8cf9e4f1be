import Foundation
import Tallybook

/// A command as a visitor sent it.
struct Order: Sendable {
  let endpoint: Endpoint
  var members: [JSON.Member]
  var id: String?
  let visitor: Visitor

  init(_ endpoint: Endpoint, _ members: [JSON.Member], id: String?, from visitor: Visitor) throws {
    try endpoint.admit(members, from: visitor)
    guard id?.isID != false else {
      throw Refusal.invalid("bad_value", "Header 'Idempotency-Key' must be \(String.idRule).")
    }
    // All anonymous callers share their ids, so one that could be guessed would give away another's result.
    guard visitor.caller != .anonymous || id?.isRandomUUID != false else {
      throw Refusal.invalid(
        "bad_value", "Without a login, header 'Idempotency-Key' must be a random (version 4) UUID.")
    }
    (self.endpoint, self.members, self.id, self.visitor) = (endpoint, members, id, visitor)
  }

  func text(_ field: String) -> String? { JSON.object(members)[field]?.string }

  mutating func set(_ field: String, to text: String?) { set(field, toJSON: text.map(JSON.string)) }

  mutating func set(_ field: String, toJSON value: JSON?) {
    members.removeAll { $0.name == field }
    if let value { members.append(JSON.Member(field, value)) }
  }

  /// The request as another caller's. The client's key must not take up, or ask after, one of that caller's own.
  func request(from caller: Caller, keyPrefix: String, in store: Store) throws -> Request {
    let id = id.map { keyPrefix + "\(visitor.holder ?? "") \($0)".blake2b.prefix(48) }
    return try endpoint.request(members, id: id, from: caller, in: store.catalog)
  }

  func request(in store: Store) throws -> Request {
    try endpoint.request(members, id: id, from: visitor.caller, in: store.catalog)
  }
}

extension Service {
  /// `POST /v1/commands/NAME`
  func command(_ name: String, _ request: HTTPRequest, from visitor: Visitor) async throws -> HTTPResponse {
    let endpoint = try endpoints.named(name, isCommand: true)
    try endpoint.admit([], from: visitor)
    guard request.arguments.isEmpty else {
      throw Refusal.invalid("fields_in_url", "A command's fields go in the body, as a JSON object.")
    }
    let body = try request.body.isEmpty ? [:] : request.body.withUnsafeBytes { try JSON(parsing: $0) }
    guard let members = body.members else {
      throw Refusal.invalid("not_an_object", "The body must be a JSON object with the command's fields.")
    }
    var order = try Order(endpoint, members, id: request.headers["idempotency-key"], from: visitor)
    guard name == "login.open" else { return HTTPResponse(try await perform(order), for: visitor) }
    deviceCookie.read(from: request, into: &order)
    let outcome = try await perform(order)
    var response = HTTPResponse(outcome, for: visitor)
    deviceCookie.write(outcome, of: request, into: &response)
    return response
  }

  func perform(_ order: Order) async throws -> Outcome {
    if let request = try plainRequest(for: order) { return try await book.submit(request).get() }
    return try await accounts.perform(order)
  }

  /// Nil for a command that has limits of its own, or takes long.
  func plainRequest(for order: Order) throws -> Request? {
    guard !AccountDesk.commands.contains(order.endpoint.name) else { return nil }
    let request = try order.request(in: store)
    return request.preparation == nil ? request : nil
  }
}

extension HTTPResponse {
  /// An anonymous caller has no use for a position, which tells how busy the book is.
  init(_ outcome: Outcome, for visitor: Visitor) {
    self.init { Reply.success(outcome).write(showsPosition: visitor.caller != .anonymous, to: &$0) }
  }
}

extension String {
  fileprivate var isRandomUUID: Bool {
    UUID(uuidString: self).map { $0.uuid.6 >> 4 == 4 && $0.uuid.8 >> 6 == 2 } ?? false
  }
}
