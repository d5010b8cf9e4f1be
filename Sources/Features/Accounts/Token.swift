import TallybookFeatureKit

enum TokenKind: String, Codable, CaseIterable, TextCoded, TableKey {
  case login
  case verification
  case reset
  case export

  init(_ mail: MailKind) {
    switch mail {
    case .verifyEmail, .addressInUse: self = .verification
    case .resetPassword: self = .reset
    case .export: self = .export
    }
  }

  func expiry(ifIssuedAt time: Timestamp) -> Timestamp {
    switch self {
    case .login: time.adding(days: 90)
    case .verification, .export: time.adding(days: 1)
    case .reset: time.adding(minutes: 60)
    }
  }
}

/// A token is 256 random bits, as text. Tokens cannot be guessed, so a fast hash is enough to protect them.
package enum Token {
  package static func new(in context: DecisionContext) -> String { String(hex: context.randomBytes(32)) }

  package static func hash(_ token: String) -> String { token.withBytes(Digest.init(of:)).description }
}

extension Context {
  package func login(withTokenHash hash: String) throws -> Grant? {
    try tokens.grant(.login, hash: hash, at: now)
  }
}

extension DecisionContext {
  func revokeAllTokens() throws {
    if try !tokens.isEmpty || outbox.count > 0 { try emit(TokensRevoked()) }
  }
}

extension Refusal {
  package static let loginEnded = Refusal(
    .unauthenticated, reason: "bad_token", message: "This login has ended. Log in again.")
}
