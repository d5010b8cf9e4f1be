import Foundation
import TallybookCCurl

/// A mail server that takes mail by SMTP, through libcurl.
struct SMTPRelay: Sendable {
  struct Login: Equatable {
    var user: String?
    var password: String?
    /// A file of the certificates to trust.
    var authorities: String?
  }

  struct Failure: Error, CustomStringConvertible { let description: String }

  /// The codes of RFC 3463 and RFC 7505 for an address that no retry can help. A bare 550 may be about the sender or
  /// the relay.
  private static let badRecipient: Set<Substring> = ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"]
  private static let seconds = 60

  let url: String
  /// Whether the relay is on this machine. Only then may mail and a password be sent without TLS.
  let isLocal: Bool

  /// Nil unless it is `smtp://HOST[:PORT]` or `smtps://HOST[:PORT]`. A path gives the name to greet the server with.
  init?(url: String) {
    guard let parts = URLComponents(string: url, encodingInvalidCharacters: false),
      ["smtp", "smtps"].contains(parts.scheme),
      let host = parts.host, !host.isEmpty, (1...65_535).contains(parts.port ?? 25),
      [parts.user, parts.password, parts.query, parts.fragment].allSatisfy({ $0 == nil })
    else { return nil }
    (self.url, isLocal) = (url, ["127.0.0.1", "[::1]", "localhost"].contains(host))
  }

  /// Sends the mail, and blocks until the server answers. Throws on a temporary failure.
  ///
  /// - Returns: Nil if the mail was accepted, or else the reason for a permanent failure.
  func send(_ message: String, from sender: String, to recipient: String, token: String, as login: Login)
    throws -> String?
  {
    let transfer = SMTPTransfer(message)
    var detail = [CChar](repeating: 0, count: Int(CURL_ERROR_SIZE))
    let code = withExtendedLifetime(transfer) {
      tallybook_send_mail(
        url, !isLocal, login.authorities, login.user, login.password, "<\(sender)>", "<\(recipient)>",
        Self.seconds,
        { buffer, _, room, context in
          borrowed(context, as: SMTPTransfer.self)?.give(
            to: UnsafeMutableRawBufferPointer(start: buffer, count: room)) ?? 0
        },
        { line, _, count, context in
          borrowed(context, as: SMTPTransfer.self)?.hear(UnsafeRawBufferPointer(start: line, count: count))
          return count
        }, Unmanaged.passUnretained(transfer).toOpaque(), &detail)
    }
    guard code != CURLE_OK else { return nil }
    let cause = String(
      decoding: detail.prefix { $0 != 0 }.map(UInt8.init(truncatingIfNeeded:)), as: UTF8.self)
    // Redact the address and the token: erasure does not reach the server's log, and a token opens an
    // account.
    let words =
      ((cause.isEmpty ? String(cString: curl_easy_strerror(code)) : cause) + "."
      + (transfer.refusal.map { " It said: \($0)" } ?? ""))
      .asLogLine(replacing: [recipient: "RECIPIENT", token: "TOKEN"])
    let status = transfer.refusal?.split { $0.isWhitespace || $0 == "-" }.dropFirst().first
    guard cause.hasPrefix("RCPT"), Self.badRecipient.contains(status ?? "") else {
      throw Failure(description: "\(url) has not taken it: \(words)")
    }
    return "\(url) refused its recipient: \(words)"
  }
}

/// The unsent part of a mail, and the server's error replies.
private final class SMTPTransfer {
  private var unsent: ArraySlice<UInt8>
  private(set) var refusal: String?

  /// libcurl doubles the dots that begin a line, but leaves the ends of lines to its caller.
  init(_ message: String) { unsent = Array(message.replacing("\n", with: "\r\n").utf8)[...] }

  func give(to buffer: UnsafeMutableRawBufferPointer) -> Int {
    let count = min(buffer.count, unsent.count)
    buffer.copyBytes(from: unsent.prefix(count))
    unsent.removeFirst(count)
    return count
  }

  func hear(_ line: UnsafeRawBufferPointer) {
    guard line.first == UInt8(ascii: "4") || line.first == UInt8(ascii: "5") else { return }
    refusal = refusal ?? String(decoding: line, as: UTF8.self)
  }
}
