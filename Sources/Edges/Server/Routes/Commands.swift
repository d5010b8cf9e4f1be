import Foundation
import Tallybook

/// A command as a caller sent it, whose fields the server may still change.
struct CommandRequest: Sendable {
  let endpoint: Endpoint
  var members: [JSON.Member]
  var id: String?
  let principal: Principal

  init(_ endpoint: Endpoint, _ members: [JSON.Member], id: String?, from principal: Principal) throws {
    try endpoint.admit(principal)
    try endpoint.admit(fields: members.map(\.name))
    try principal.check(key: id)
    (self.endpoint, self.members, self.id, self.principal) = (endpoint, members, id, principal)
  }

  func text(_ field: String) -> String? { JSON.object(members)[field]?.string }

  mutating func set(_ field: String, to text: String?) { set(field, toJSON: text.map(JSON.string)) }

  mutating func set(_ field: String, toJSON value: JSON?) {
    members.removeAll { $0.name == field }
    if let value { members.append(JSON.Member(field, value)) }
  }

  /// The request, sent as another caller. The client's idempotency key must not collide with that caller's own keys.
  func request(from caller: Caller, keyPrefix: String) throws -> Request {
    let id = id.map { keyPrefix + "\(principal.holder ?? "") \($0)".blake2b.prefix(48) }
    return try endpoint.request(members, id: id, from: caller)
  }

  func request() throws -> Request {
    try endpoint.request(members, id: id, from: principal.caller)
  }
}

extension Service {
  /// `POST /v1/commands/NAME`
  func command(_ name: String, _ request: HTTPRequest, from principal: Principal) async throws -> HTTPResponse
  {
    let endpoint = try endpoints.named(name, isCommand: true)
    try endpoint.admit(principal)
    guard request.arguments.isEmpty else {
      throw Refusal.invalid("fields_in_url", "A command's fields go in the body, as a JSON object.")
    }
    let (id, queued) = (request.idempotencyKey, try QueueHeaders(request, from: principal))
    func reading<Result>(_ body: (JSONView) throws -> Result) throws -> Result {
      try (request.body.isEmpty ? Array("{}".utf8) : request.body).withUnsafeBytes { text in
        try JSONView.read(text) { fields in
          guard fields.kind == .object else {
            throw Refusal.invalid(
              "not_an_object", "The body must be a JSON object with the command's fields.")
          }
          return try body(fields)
        }
      }
    }
    guard AuthHandler.commands.contains(name) else {
      var command = try reading { fields in
        try endpoint.admit(fields: fields.members.lazy.map(\.name.text))
        try principal.check(key: id)
        return try endpoint.request(fields, id: id, from: principal.caller)
      }
      queued.date(&command, of: endpoint, clock: store.clock())
      return HTTPResponse(try await accounts.send(command, for: principal), for: principal)
    }

    var command = try CommandRequest(endpoint, reading { JSON($0).members ?? [] }, id: id, from: principal)
    guard name == "login.open" else {
      return HTTPResponse(try await accounts.perform(command), for: principal)
    }
    deviceCookie.read(from: request, into: &command)
    let outcome = try await accounts.perform(command)
    var response = HTTPResponse(outcome, for: principal)
    deviceCookie.write(outcome, of: request, into: &response)
    return response
  }

  /// Nil for a command that has its own rate limits or is slow.
  func plainRequest(for command: CommandRequest) throws -> Request? {
    guard !AuthHandler.commands.contains(command.endpoint.name) else { return nil }
    let request = try command.request()
    return request.preparation == nil ? request : nil
  }
}

extension HTTPRequest {
  /// The IETF draft puts the key in double quotes, but most clients send it bare.
  var idempotencyKey: String? {
    headers["idempotency-key"].map { key in
      key.utf8.count > 1 && key.hasPrefix("\"") && key.hasSuffix("\"")
        ? String(key.dropFirst().dropLast()) : key
    }
  }
}

extension HTTPResponse {
  /// The position is hidden from anonymous callers, since it reveals how busy the book is.
  init(_ outcome: Outcome, for principal: Principal) {
    self.init { Reply.success(outcome).write(showsPosition: principal.caller != .anonymous, to: &$0) }
  }
}

extension Principal {
  /// Refuses an invalid idempotency key.
  func check(key: String?) throws {
    guard key?.isID != false else {
      throw Refusal.invalid("bad_value", "Header 'Idempotency-Key' must be \(String.idRule).")
    }
    // Anonymous callers share one namespace of ids, so a guessable id would reveal another caller's result.
    guard caller != .anonymous || key?.isRandomUUID != false else {
      throw Refusal.invalid(
        "bad_value", "Without a login, header 'Idempotency-Key' must be a random (version 4) UUID.")
    }
  }
}

extension String {
  fileprivate var isRandomUUID: Bool {
    UUID(uuidString: self).map { $0.uuid.6 >> 4 == 4 && $0.uuid.8 >> 6 == 2 } ?? false
  }
}
