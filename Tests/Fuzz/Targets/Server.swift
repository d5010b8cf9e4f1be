import Foundation
import Tallybook
import TallybookSimulation
import TallybookTestSupport

@testable import TallybookServer

extension FuzzTarget {
  /// What the server reads itself, once libmicrohttpd has taken a request apart. No socket is opened.
  static func server() throws -> FuzzTarget {
    var (book, requests) = try TestBook.busy()
    let endpoints = Endpoints(book.store.catalog)
    let targets = requests.queries.map { requests.askings(of: $0)[0] }.map { line in
      let fields = (line.members ?? []).filter { !["query", "at"].contains($0.name) }
      return "/v1/queries/\(line["query"]?.string ?? "")?minPosition=1"
        + fields.map { "&\($0.name)=\($0.value.string ?? $0.value.description)" }.joined()
    }
    let login = try book.send(OpenLogin(provider: "apple", subject: "1", username: "ada"), as: .operator)
    let peer = IPAddress("10.0.0.1")
    func request(_ header: String, _ value: String) -> HTTPRequest? {
      peer.map { peer in
        var request = HTTPRequest(method: "GET", path: "/", peer: peer)
        header.withBytes { header in value.withBytes { request.headers.add(header, $0) } }
        return request
      }
    }
    let cursor = try HistoryCursor(at: 5, in: book.store)?.description ?? ""
    let claims = #"{"iss":"a","aud":["app"],"sub":"1","exp":2e9,"iat":1}"#
    let key = #"{"kty":"RSA","kid":"k","e":"AQAB","n":"\#(base64URL([UInt8](repeating: 0xc3, count: 256)))"}"#
    return FuzzTarget(parsers: [
      .text("query", targets) { try checkQuery($0, endpoints, book.store) },
      .text("changes", ["after=\(cursor)&limit=2"]) { text in
        _ = try unless(Refusal.self) {
          let (start, count) = try ChangeFeed.bounds(in: arguments(in: text[...]))
          return try ChangeFeed.page(of: "user1", after: start, count: count, in: book.store)
        }
      },
      .text("authorization", ["Bearer \(login.token ?? "")"]) { text in
        let principal = try request("authorization", text).flatMap { request in
          try unless(Refusal.self) {
            try book.store.queries.read { try Principal(request, from: request.peer, in: $0) }
          }
        }
        guard let principal else { return }
        try ensure(
          principal.caller == .user(login.user) && principal.bearer?.token == login.token, "\(text) is taken")
      },
      .text("forwarded", ["10.0.0.0/8\n2001:db8::1, 192.0.2.7, 10.1.2.3", "::ffff:10.0.0.0/104\n::1"]) {
        text in
        let proxies = IPAddress.Network(String(text.prefix { $0 != "\n" })).map { [$0] } ?? []
        let client = request("x-forwarded-for", String(text.drop { $0 != "\n" }.dropFirst()))?.client(
          behind: proxies)
        try ensure(client.flatMap { IPAddress($0.description) }, is: client)
        try ensure(
          client == peer || proxies.contains { peer.map($0.contains) == true }, "A stranger is believed")
      },
      .text("token", [encode(#"{"alg":"RS256"}|\#(claims)|signed"#)]) {
        try checkToken($0, key: key, now: book.now)
      },
      .text("claims", [#"{"alg":"RS256","kid":"k"}|\#(claims)|signed"#]) {
        try checkToken(encode($0), key: key, now: book.now)
      },
      .text("key", [key]) {
        try checkToken(encode(#"{"alg":"RS256"}|\#(claims)|signed"#), key: $0, now: book.now)
      },
    ])
  }

  private static func arguments(in text: Substring) -> [(name: String, value: String)] {
    text.split(separator: "&").map {
      (String($0.prefix { $0 != "=" }), String($0.drop { $0 != "=" }.dropFirst()))
    }
  }

  /// Whatever a query string says, it is answered or refused as the caller's own.
  private static func checkQuery(_ target: String, _ endpoints: Endpoints, _ store: Store) throws {
    let path = target.prefix { $0 != "?" }
    guard case .query(let name) = Route(path: String(path)) else { return }
    let query = try unless(Refusal.self) {
      let endpoint = try endpoints.named(name, isCommand: false)
      var members = endpoint.fields.members(from: arguments(in: target[path.endIndex...].dropFirst()))
      _ = try members.take(Endpoint.minPosition, as: Int.self)
      return try endpoint.request(members, from: .user("user1"))
    }
    guard let query else { return }
    try ensure(
      query.envelope.caller == .user("user1") && !query.isCommand, "\(target) chooses its caller")
    let answer = store.perform([query])[0].json()
    try ensure(answer["error"]?["code"] != "unavailable", "The store fails: \(answer)")
  }

  private static func checkToken(_ text: String, key: String, now: Timestamp) throws {
    guard let token = try unless(Refusal.self, { try IDToken(text) }) else { return }
    try ensure(text.utf8.starts(with: token.signed), "The signature covers something else")
    let subject = try unless(Refusal.self) { try token.subject(for: ["app"], now: now) }
    try ensure(subject != "", "A token is about nobody")
    try ensure(
      (try? JSON(parsing: key)).flatMap(SigningKey.init)?.hasSigned(token) != true, "\(text) passes as signed"
    )
  }

  /// A token of the parts between bars, so that mutations reach what they encode.
  private static func encode(_ parts: String) -> String {
    parts.utf8.split(separator: UInt8(ascii: "|")).map { base64URL(Array($0)) }.joined(separator: ".")
  }

  private static func base64URL(_ bytes: [UInt8]) -> String {
    Data(bytes).base64EncodedString().replacing("+", with: "-").replacing("/", with: "_").replacing(
      "=", with: "")
  }
}
