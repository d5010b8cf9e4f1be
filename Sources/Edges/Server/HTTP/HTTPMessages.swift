import Foundation
import Tallybook

/// A request that has arrived whole.
struct HTTPRequest: Sendable {
  let method: String
  let path: String
  /// The query string's names and values, decoded.
  var arguments: [(name: String, value: String)] = []
  var headers = HTTPHeaders()
  var body: [UInt8] = []
  let peer: IPAddress
  /// Open for as long as the request is being answered.
  var socket: ClientSocket?
  /// The error that occurred while the request was being received.
  var fault: (any Error)?
}

/// A request has few headers, so a search is quicker than a hash.
struct HTTPHeaders: Sendable {
  private var all: [(name: String, value: String)] = []

  mutating func add(_ name: Bytes, _ value: Bytes) {
    if all.isEmpty { all.reserveCapacity(8) }
    let name = String(decoding: name, as: UTF8.self).lowercasedASCII
    all.append((name, String(decoding: value, as: UTF8.self)))
  }

  /// The value of a header, whose name must be in lower case. Repeated headers are joined with commas.
  subscript(name: String) -> String? {
    all.reduce(nil) { found, header in
      header.name != name ? found : found.map { "\($0), \(header.value)" } ?? header.value
    }
  }
}

struct HTTPResponse: Sendable {
  enum Body {
    case bytes([UInt8])
    case events(EventStream)
    /// All of a file, up to where it has been written.
    case file(FileHandle)
  }

  var status = 200
  var headers: [(name: String, value: String)] = []
  var body: Body
  /// The value of `Cache-Control`.
  var caching = "no-store"
  var lease: ResponseBudget.Lease?
  /// The reason of a refusal, for the log.
  var reason: String?

  init(_ body: Body, type: String?) {
    self.body = body
    headers.reserveCapacity(4)
    if let type { headers.append(("Content-Type", type)) }
  }

  /// A line of JSON.
  init(writing write: (inout ByteWriter) -> Void) {
    var line = ByteWriter(capacity: 1000)
    line.padsTimes = true
    write(&line)
    line.append(UInt8(ascii: "\n"))
    self.init(.bytes(line.copy()), type: "application/json")
  }

  init(_ json: JSON) { self.init { json.write(to: &$0) } }

  init(refusing refusal: Refusal) {
    self.init { Reply.failure(refusal).write(to: &$0) }
    status = refusal.code.httpStatus
    reason = refusal.reason
    if refusal.code == .unauthenticated { headers.append(("WWW-Authenticate", "Bearer")) }
  }
}

extension Refusal {
  static let stopping = Refusal(
    .unavailable, reason: "stopping", message: "The server is stopping. Ask again.")
}
