import Tallybook

/// A body of several commands and queries: JSON lines, or a JSON array of the same objects.
struct RequestLines {
  private static let limit = 1000

  /// The lines that are not blank, numbered from 1.
  let all: [(number: Int, text: ArraySlice<UInt8>)]
  private let isArray: Bool

  init(_ request: HTTPRequest) throws {
    isArray =
      request.headers["content-type"]?.lowercased().hasPrefix("application/json") == true
      && request.body.first { !$0.isJSONSpace } == UInt8(ascii: "[")
    let texts =
      try isArray
      ? request.body.withUnsafeBytes { text in
        try JSONView.read(text) { $0.elements.prefix(Self.limit + 1).map { JSON($0).bytes[...] } }
      }
      : request.body.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    all = texts.enumerated().filter { !$0.element.allSatisfy(\.isJSONSpace) }.map {
      ($0.offset + 1, $0.element)
    }
    guard all.count <= Self.limit else {
      throw Refusal.tooLarge("batch_too_long", "A batch may hold \(Self.limit) lines at most.")
    }
  }

  /// Gives result lines in the form that the request had.
  func response(of lines: [UInt8]) -> HTTPResponse {
    guard isArray else { return HTTPResponse(.bytes(lines), type: "application/x-ndjson") }
    let elements = lines.dropLast().map { $0 == UInt8(ascii: "\n") ? UInt8(ascii: ",") : $0 }
    return HTTPResponse(.bytes([UInt8(ascii: "[")] + elements + "]\n".utf8), type: "application/json")
  }
}

/// One parsed line of a request body.
struct RequestLine {
  static let id = Field(
    1, "id", .id(of: "command"),
    "A command's idempotency key, or the name of a live query's events, which is by default its number.")

  let number: Int
  let name: String
  let isCommand: Bool
  let id: String?
  let fields: [JSON.Member]

  init(_ text: ArraySlice<UInt8>, number: Int) throws {
    var members = try text.withUnsafeBytes { try JSON(parsing: $0) }.members ?? []
    let heads = members.filter { $0.name == "command" || $0.name == "query" }
    guard heads.count == 1, let name = heads[0].value.string else {
      throw Refusal.invalid("no_name", "A line must be a JSON object with exactly one 'command' or 'query'.")
    }
    members.removeAll { $0.name == heads[0].name }
    id = try members.take(Self.id, as: String.self)
    (self.number, self.name, isCommand, fields) = (number, name, heads[0].name == "command", members)
  }
}

extension UInt8 {
  fileprivate var isJSONSpace: Bool { " \t\r\n".utf8.contains(self) }
}
