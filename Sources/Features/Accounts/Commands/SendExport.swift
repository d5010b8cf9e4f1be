import TallybookFeatureKit

extension SendExport {
  package static let access = Access.admins

  package func decide(in context: DecisionContext) throws {
    guard let email = try context.credentials.of(context.existing(user)).email, email.isVerified else {
      throw Refusal.conflict("no_verified_email", "'\(user)' has no verified address to send the export to.")
    }
    try context.mail(.export, to: email.address, for: user)
  }
}

extension Context {
  /// The user whose export a mailed token opens. The token can be used more than once, since mail filters
  /// follow links. It also works for a banned user, who has no other way to get their data. It is revoked
  /// when the account's address changes.
  package func user(withExportToken token: String) throws -> UserID {
    guard let grant = try tokens.grant(.export, for: token, at: now),
      try credentials.of(grant.user).email?.address == grant.address
    else { throw Refusal.badToken }
    return grant.user
  }
}
