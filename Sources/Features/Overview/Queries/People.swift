import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends
import TallybookLeaderboards
import TallybookShows

extension ProfileQuery {
  package static let access = Access.users.andGuests

  package func answer(in context: Context) throws -> UserProfile {
    let user = try context.subject(user)
    if !context.speaks(for: user) { try context.checkGuest(isOf: nil) }
    let account = try context.accounts.existing(user)
    let details = try context.visibleDetails(of: user)
    var profile = try UserProfile(
      user: user, username: account.username, role: account.role,
      attendee: context.has(.shows) && context.agenda.isAttendee(user, at: context.now),
      avatar: context.visibleAvatar(of: user),
      favoritedBy: context.has(.friends) ? context.contacts.admirers(of: user) : 0,
      friends: context.has(.friends) ? context.friends.count(.friends, of: user) : 0,
      trophies: context.trophyCount(of: user),
      job: details.job,
      about: details.about, links: details.links, photo: details.photo, interests: details.interests)
    if try context.guests.contains(user) { profile.guest = true }
    if context.speaks(for: user) {
      try profile.reveal(account, details, context.credentials.of(user))
    }
    return profile
  }
}

extension UserProfile {
  /// Adds the private fields.
  fileprivate mutating func reveal(
    _ account: Account, _ details: ProfileDetails, _ credentials: UserCredentials
  ) {
    email = credentials.email?.address
    emailVerified = credentials.email?.isVerified
    pendingEmail = credentials.pendingEmail?.address
    hasPassword = credentials.hasPassword
    identities = credentials.identities
    givenName = details.givenName
    familyName = details.familyName
    birthdate = details.birthdate
    sex = details.sex
    weightKg = details.weightKg
    heightCm = details.heightCm
    homeZone = account.homeZone
    language = account.language
    healthVisibility = account.healthVisibility
    focusVisibility = account.focusVisibility
  }
}

extension UsersQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ListedUser> {
    func listed(_ user: UserID) throws -> ListedUser {
      try ListedUser(
        user: user, username: context.accounts.username(of: user), trophies: context.trophyCount(of: user),
        avatar: context.visibleAvatar(of: user))
    }
    guard let email else {
      return try context.directory.page(self, search: search ?? "", role: role, item: listed)
    }
    guard search == nil, role == nil else {
      throw Refusal.invalid("email_alone", "Field 'email' goes with neither 'search' nor 'role'.")
    }
    guard try context.isAdmin else {
      throw Refusal.forbidden("not_permitted", "Only an admin may look up an address.")
    }
    return try context.credentials.page(self, claiming: email) { user, isVerified in
      var item = try listed(user)
      item.emailVerified = isVerified
      return item
    }
  }
}

extension Context {
  fileprivate func trophyCount(of user: UserID) throws -> Int {
    try has(.leaderboards) ? trophies.count(of: user) : 0
  }

  fileprivate func visibleDetails(of user: UserID) throws -> ProfileDetails {
    try seesDetails(of: user) ? profiles.details(of: user) : .none
  }

  fileprivate func visibleAvatar(of user: UserID) throws -> String {
    try seesDetails(of: user) ? profiles.avatar(of: user) : Avatar.drawn(for: user)
  }

  /// Blocks do not apply to staff, since they moderate profiles.
  private func seesDetails(of user: UserID) throws -> Bool { try !isBlocked(user) || isStaff }
}
