import TallybookFeatureKit

/// A password that was compared with a user's hash outside the writer lock.
struct PasswordCheck: Sendable {
  /// The hash that the password matched.
  private let match: String?

  /// Takes just as long if `user` finds nobody or the user has no password, so that timing reveals nothing.
  init(_ password: String?, _ lookup: Lookup, user: (Context) throws -> UserID?) throws {
    guard let password else {
      match = nil
      return
    }
    let hash = try lookup.read { try user($0).flatMap($0.passwordHash) }
    match = try PasswordHash.matches(password, hash) ? hash : nil
  }

  /// Whether the password was right and has not changed since. Hashes are salted, so a new password has a new
  /// hash.
  func proves(_ credentials: UserCredentials) -> Bool { match != nil && match == credentials.passwordHash }
}

extension Context {
  package func passwordHash(of user: UserID) throws -> String? { try credentials.of(user).passwordHash }
}

extension DecisionContext {
  /// Refuses unless the user gave their password, or has none.
  func confirm(_ check: PasswordCheck, of user: UserID, field: String) throws {
    let credentials = try credentials.of(user)
    guard !credentials.hasPassword || check.proves(credentials) else {
      throw Refusal.forbidden("wrong_password", "Field '\(field)' must be the present password.")
    }
  }

  func outcomeOfPreparation<Outcome>() throws -> Outcome {
    guard let outcome = prepared as? Outcome else {
      throw Refusal(.unavailable, reason: "not_prepared", message: "The password was not hashed beforehand.")
    }
    return outcome
  }
}
