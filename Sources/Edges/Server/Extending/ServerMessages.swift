import Foundation
import Tallybook

/// A request to a program's own route.
public struct ServerRequest: Sendable {
  /// The server's book.
  public let book: Book
  /// The caller that the bearer token identifies, or `.anonymous`; never the operator. Send and query as this
  /// caller.
  public let caller: Caller
  /// The named parts of the route's path.
  public let parameters: [String: String]
  let request: HTTPRequest

  /// The body, of 1 MiB at most.
  public var body: Data { Data(request.body) }

  /// A header's value, whatever the case of its name.
  public func header(_ name: String) -> String? { request.headers[name.lowercased()] }

  /// The first value of a name in the query string.
  public func argument(_ name: String) -> String? { request.arguments.first { $0.name == name }?.value }

  /// The body as JSON. If it does not fit the type, the `Refusal` says where.
  public func decode<Value: Decodable>(_ type: Value.Type = Value.self) throws -> Value {
    do { return try JSONDecoder().decode(type, from: body) } catch let error as DecodingError {
      let path: [any CodingKey] =
        switch error {
        case .keyNotFound(let key, let context): context.codingPath + [key]
        case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
          context.codingPath
        @unknown default: []
        }
      let field = path.map { $0.intValue.map { String($0) } ?? $0.stringValue }.joined(separator: ".")
      throw Refusal.invalid(
        "bad_body",
        path.isEmpty
          ? "The body is not the JSON that this route takes." : "Field \(field.quoted) is missing or wrong.")
    }
  }
}

/// The answer of a program's own route.
public struct ServerResponse: Sendable {
  /// From 200 to 599.
  public var status: Int
  /// Such as `Content-Type`. The server adds `Cache-Control: no-store`.
  public var headers: [String: String]
  /// The body.
  public var body: Data

  /// Creates a response with any status, headers and body.
  public init(status: Int = 200, headers: [String: String] = [:], body: Data = Data()) {
    (self.status, self.headers, self.body) = (status, headers, body)
  }

  /// A value as JSON, in which each `Timestamp` has three decimals.
  public static func json(_ value: some Encodable, status: Int = 200) throws -> ServerResponse {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    if let key = Timestamp.paddingKey { encoder.userInfo[key] = true }
    return ServerResponse(
      status: status, headers: ["Content-Type": "application/json"], body: try encoder.encode(value))
  }

  /// Plain text.
  public static func text(_ text: String, status: Int = 200) -> ServerResponse {
    ServerResponse(
      status: status, headers: ["Content-Type": "text/plain; charset=utf-8"], body: Data(text.utf8))
  }
}
