import TallybookFeatureKit

extension LinkIdentity {
  package static let access = Access.users

  private static let limit = 20
  /// The most minutes that may have passed since the user authenticated with the provider.
  private static let recentMinutes = 10

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let holder = try context.credentials.user(with: LinkedIdentity(provider: provider, subject: subject))
    guard holder != user else { return }
    if let proof {
      try context.checkUnspent(proof)
      guard context.recordedAt < proof.authenticatedAt.adding(minutes: Self.recentMinutes) else {
        throw Refusal.forbidden(
          "login_too_old", "This needs a recent ID token. Sign in to the provider again.")
      }
    }
    guard try context.credentials.of(user).identities.count < Self.limit else {
      throw Refusal.tooLarge("too_many_identities", "A user may link \(Self.limit) identities at most.")
    }
    guard holder == nil else {
      throw Refusal.conflict("identity_taken", "This identity belongs to another user.")
    }
    try context.emit(IdentityLinked(user: user, provider: provider, subject: subject))
  }
}

extension UnlinkIdentity {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let credentials = try context.credentials.of(user)
    let named = credentials.identities.filter {
      $0.provider == provider && $0.subject == subject ?? $0.subject
    }
    guard !named.isEmpty else {
      throw Refusal.notFound("unknown_identity", "No such identity is linked to '\(user)'.")
    }
    guard credentials.hasPassword || credentials.identities.count > named.count else {
      throw Refusal.conflict("last_login", "This is the last way to log in. Set a password first.")
    }
    for identity in named {
      try context.emit(IdentityUnlinked(user: user, provider: identity.provider, subject: identity.subject))
    }
  }
}
