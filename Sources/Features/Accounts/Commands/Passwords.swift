import TallybookEngine
import TallybookLog

extension ChangePassword {
  package static let access = Access.users

  package var preparation: Preparation? {
    { lookup in try (PasswordCheck(current, lookup) { $0.caller.user }, PasswordHash.make(password)) }
  }

  package func decide(in context: DecisionContext) throws {
    let user = try context.existing(context.user())
    let (check, hash): (PasswordCheck, String) = try context.outcomeOfPreparation()
    try context.confirm(check, of: user, field: "current")
    let login = try token.flatMap { try context.tokens.grant(.login, for: $0, at: context.recordedAt) }
    try context.emit(
      PasswordSet(user: user, hash: hash, keptLogin: login == nil ? nil : token.map(Token.hash)))
  }
}

extension RequestPasswordReset {
  package static let access = Access.anyone

  package func decide(in context: DecisionContext) throws {
    try EmailAddress.validate(email)
    guard let user = try context.credentials.user(withAddress: email),
      let own = try context.credentials.of(user).email
    else { return }
    // To the address as the user gave it: another spelling that compares equal may be another mailbox.
    try context.mail(.resetPassword, to: own.address, for: user)
  }
}

extension ResetPassword {
  package static let access = Access.anyone

  package var preparation: Preparation? { { _ in try PasswordHash.make(password) } }

  package func decide(in context: DecisionContext) throws {
    let (user, address) = try context.redeem(token, as: .reset)
    guard let email = try context.credentials.of(user).email, email.address == address else {
      throw Refusal.badToken
    }
    try context.emit(PasswordSet(user: user, hash: context.outcomeOfPreparation()))
    // The mail arrived, which is all that verifying proves. It is the way in after a lost first mail.
    if !email.isVerified { try context.emit(EmailVerified(user: user, email: email.address)) }
  }
}
