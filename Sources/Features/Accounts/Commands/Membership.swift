import TallybookFeatureKit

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
    // A host may derive user ids from predictable values and trust whoever holds such an id, so only the
    // operator may choose the id.
    guard user == nil || context.caller == .operator else {
      throw Refusal.forbidden("not_permitted", "Only the operator may set 'user'.")
    }
    let user = user ?? context.newID()
    guard try !context.isTaken(user) else { throw Refusal.idTaken(user, field: "user") }
    try context.checkFree(username: username, for: user)
    try context.emit(
      UserRegistered(user: user, username: username, homeZone: homeZoneOrDefault, language: languageOrDefault)
    )
    if password != nil { try context.emit(PasswordSet(user: user, hash: context.outcomeOfPreparation())) }
    if let email { try give(email, to: user, in: context) }
    return RegisteredUser(user: user)
  }

  private func give(_ email: String, to user: UserID, in context: DecisionContext) throws {
    // Only the operator may learn whether an address has an account.
    if context.caller == .operator, try context.credentials.owner(of: email) != nil {
      throw Refusal.conflict("email_taken", "The address in 'email' is in use. Give another.")
    }
    if verified == true { return try context.emit(EmailVerified(user: user, email: email, isByHolder: true)) }
    try context.claim(email, for: user, isChange: false)
    if withholdMail != true { try context.mail(.verifyEmail, to: email, for: user) }
  }
}

extension RenameUser {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    try Username.validate(username)
    let user = try context.user()
    let old = try context.accounts.username(of: user)
    guard old != username else { return }
    try context.checkNotMuted()
    try context.checkFree(username: username, for: user, replacing: old)
    try context.emit(UserRenamed(user: user, username: username))
  }
}

extension SetUsername {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try Username.validate(username)
    let old = try context.accounts.username(of: context.existing(user))
    guard try context.isAdmin || context.guests.contains(user) else {
      throw Refusal.forbidden("not_permitted", "Only an admin may rename a member.")
    }
    guard old != username else { return }
    try context.checkFree(username: username, for: user, replacing: old)
    try context.emit(UserRenamed(user: user, username: username))
  }
}

extension SetUserRole {
  package static let access = Access.admins

  package func decide(in context: DecisionContext) throws {
    guard try context.accounts.existing(user).role != role else { return }
    try context.guests.checkIsMember(user)
    try context.checkNotLastAdmin(user)
    try context.emit(UserRoleSet(user: user, role: role))
  }
}

extension EraseUser {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    try context.existing(user)
    guard try context.speaks(for: user) || context.isAdmin else {
      throw Refusal.forbidden("not_yours", "Only an admin may erase another user.")
    }
    try context.checkNotLastAdmin(user)
    try context.emit(UserErased(user: user))
  }
}

extension DecisionContext {
  func checkFree(username: String, for user: UserID, replacing old: String? = nil) throws {
    guard try !heldWords.occur(inName: username) || isStaff else {
      throw Refusal.invalid("username_not_allowed", "Field 'username' holds a word that staff do not allow.")
    }
    var rivals = try lookalikes.users(resembling: username, at: recordedAt)
    // A user whose name already resembles another user's may still change the name's case.
    if let old, Username.key(old) == Username.key(username) {
      rivals.subtract(try lookalikes.users(resembling: old, at: recordedAt))
    }
    guard try accounts.user(named: username) ?? user == user, rivals.isSubset(of: [user]) else {
      throw Refusal.conflict(
        "username_taken",
        "The username \(username.quoted) is taken, or looks like one that is. Choose another.")
    }
  }

  fileprivate func checkNotLastAdmin(_ user: UserID) throws {
    if caller != .operator, try accounts.existing(user).role == .admin, try accounts.count(of: .admin) == 1 {
      throw Refusal.conflict("last_admin", "'\(user)' is the last admin. Make another one first.")
    }
  }
}
