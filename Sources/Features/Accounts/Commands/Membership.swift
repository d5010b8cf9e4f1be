import TallybookEngine
import TallybookLog

extension RegisterUser {
  package static let access = Access.anyone

  package var preparation: Preparation? {
    password.map { password in { @Sendable _ in try PasswordHash.make(password) } }
  }

  package func decide(in context: DecisionContext) throws -> RegisteredUser {
    try Username.validate(username)
    try email.map(EmailAddress.validate)
    if verified == true {
      guard email != nil else { throw Refusal.invalid("missing_field", "Field 'verified' needs an 'email'.") }
      guard context.caller == .operator else {
        throw Refusal.forbidden("not_permitted", "Only the operator may set 'verified'.")
      }
    }
    let user = user ?? context.newID()
    guard try !context.isTaken(user) else { throw Refusal.idTaken(user, field: "user") }
    try context.checkFree(username: username, for: user)
    try context.emit(
      UserRegistered(user: user, username: username, homeZone: homeZoneOrDefault, language: languageOrDefault)
    )
    if password != nil { try context.emit(PasswordSet(user: user, hash: context.outcomeOfPreparation())) }
    if let email, verified == true {
      try context.checkFree(address: email, for: user)
      try context.emit(EmailVerified(user: user, email: email))
    } else if let email {
      try context.claim(email, for: user, isChange: false)
    }
    return RegisteredUser(user: user)
  }
}

extension RenameUser {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try Username.validate(username)
    let user = try context.user()
    guard try context.accounts.username(of: user) != username else { return }
    try context.checkNotMuted()
    try context.checkFree(username: username, for: user)
    try context.emit(UserRenamed(user: user, username: username))
  }
}

extension SetUserRole {
  package static let access = Access.admins

  package func decide(in context: DecisionContext) throws {
    guard try context.accounts.existing(user).role != role else { return }
    try context.checkNotLastAdmin(user)
    try context.emit(UserRoleSet(user: user, role: role))
  }
}

extension EraseUser {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try context.existing(user)
    guard try context.speaks(for: user) || context.isAdmin else {
      throw Refusal.forbidden("not_yours", "Only an admin may erase another user.")
    }
    try context.checkNotLastAdmin(user)
    try context.emit(UserErased(user: user))
  }
}

extension Context {
  fileprivate func checkFree(username: String, for user: UserID) throws {
    if let holder = try accounts.user(named: username), holder != user {
      throw Refusal.conflict("username_taken", "The username \(username.quoted) is taken. Choose another.")
    }
  }

  fileprivate func checkNotLastAdmin(_ user: UserID) throws {
    if caller != .operator, try accounts.existing(user).role == .admin, try accounts.count(of: .admin) == 1 {
      throw Refusal.conflict("last_admin", "'\(user)' is the last admin. Make another one first.")
    }
  }
}
