import TallybookEngine
import TallybookLog

/// What a token is good for.
enum TokenKind: String, Codable, CaseIterable, TextCoded, TableKey {
  case login
  case verification
  case reset

  init(_ mail: MailKind) { self = mail == .resetPassword ? .reset : .verification }

  func expiry(ifIssuedAt time: Timestamp) -> Timestamp {
    switch self {
    case .login: time.adding(days: 90)
    case .verification: time.adding(days: 1)
    case .reset: time.adding(minutes: 60)
    }
  }
}

/// 256 random bits, as text. They cannot be guessed, so a fast hash keeps them safe.
package enum Token {
  package static func new(in context: DecisionContext) -> String { String(hex: context.randomBytes(32)) }

  package static func hash(_ token: String) -> String { Digest(of: Array(token.utf8)).description }
}

extension Book {
  /// The user for whom a token from `login.open` stands.
  ///
  /// - Parameter token: The token, as the client sent it.
  /// - Returns: The caller to send their commands and queries as.
  /// - Throws: A `Refusal`, which is `unauthenticated` if the token is unknown, closed or expired.
  public func caller(forToken token: String) throws -> Caller {
    .user(try store.login(forToken: token).user)
  }
}

extension Store {
  /// The open login with this token. Its `issued` tells a server whether to ask for the password again.
  package func login(forToken token: String) throws -> Grant {
    try authenticate { try $0.login(withTokenHash: Token.hash(token)) }
  }

  /// What `find` makes of a token. Refuses if that is nothing.
  package func authenticate<Holder>(_ find: (Context) throws -> Holder?) throws -> Holder {
    let holder: Holder?
    do { holder = try read(as: Envelope(.anonymous), find) } catch { throw Refusal(error) }
    guard let holder else { throw Refusal.loginEnded }
    return holder
  }
}

extension Context {
  package func login(withTokenHash hash: String) throws -> Grant? {
    try tokens.grant(.login, hash: hash, at: now)
  }
}

extension Refusal {
  package static let loginEnded = Refusal(
    .unauthenticated, reason: "bad_token", message: "This login has ended. Log in again.")
}
