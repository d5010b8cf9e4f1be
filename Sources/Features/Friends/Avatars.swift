import TallybookAccounts
import TallybookFeatureKit

/// Users' photos for the rows of one list. A block hides a photo. A screen gets no photos, since staff have
/// not approved them.
package final class Avatars {
  private let context: Context
  private let accounts: Accounts
  private let profiles: Profiles
  /// Looked up when the first photo is needed, so that a list without photos is the same for all callers and
  /// can be shared.
  private var viewer: (isScreen: Bool, blocked: Set<UserID>)?

  package init(_ context: Context) {
    (self.context, accounts, profiles) = (context, context.accounts, context.profiles)
  }

  package func of(_ user: UserID) throws -> String? {
    guard let photo = try profiles.details(of: user).photo else { return nil }
    let viewer =
      try viewer ?? (
        isScreen: context.fact { if case .display = $0.caller { true } else { false } },
        blocked: context.blockedUsers
      )
    self.viewer = viewer
    return viewer.isScreen || viewer.blocked.contains(user) ? nil : photo
  }

  package func named(_ user: UserID) throws -> NamedUser {
    try NamedUser(user: user, username: accounts.username(of: user), avatar: of(user))
  }
}

extension FriendGraph: PictureHolder {
  /// Blocks do not apply to staff, just as in a profile.
  package static func status(of _: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    try place.kind == "profile" && context.isBlocked(UserID(place.id)) && !context.isStaff ? .withheld : nil
  }
}
