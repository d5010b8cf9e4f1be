import Tallybook

/// Keeps a browser's device token, which an app sends in the field `device` of `login.open`.
///
/// The cookie names no path, so it goes only to the commands, under whatever prefix a proxy gives them.
struct DeviceCookie {
  private static let name = "tallybook-device"
  private static let lifetime = 365 * 24 * 3600

  /// Whether users reach the server over TLS.
  let isSecure: Bool

  /// Copies the cookie's device token into the login command, unless the command has a token.
  func read(from request: HTTPRequest, into command: inout CommandRequest) {
    let cookies = request.headers["cookie"]?.split { ";, ".contains($0) } ?? []
    let token = cookies.first { $0.hasPrefix(Self.name + "=") }?.dropFirst(Self.name.count + 1)
    guard let token, Self.isWellFormed(token), command.text("device") == nil else { return }
    command.set("device", to: String(token))
  }

  /// Sets the cookie to the device token of a successful login.
  func write(_ outcome: Outcome, of request: HTTPRequest, into response: inout HTTPResponse) {
    // Another site's request comes without the cookie, and must not replace it.
    guard let token = (outcome.result as? OpenedLogin)?.device, Self.isWellFormed(token),
      request.headers["sec-fetch-site"] != "cross-site"
    else { return }
    let attributes = "Max-Age=\(Self.lifetime); HttpOnly; SameSite=Strict" + (isSecure ? "; Secure" : "")
    response.headers.append(("Set-Cookie", "\(Self.name)=\(token); \(attributes)"))
  }

  private static func isWellFormed(_ token: some StringProtocol) -> Bool {
    token.utf8.count == 64 && token.allSatisfy { $0.isASCII && $0.isHexDigit }
  }
}
