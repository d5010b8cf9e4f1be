/// Who sends a command or asks a query.
@nonexhaustive
public enum Caller: Hashable, Sendable {
  /// Whoever runs the store. They may do all that an admin may, and read everything.
  case `operator`
  /// Someone who has not logged in.
  case anonymous
  /// A registered user.
  case user(UserID)
  /// A public screen for one subject, such as the show with this id. A screen reads only what is meant for
  /// display: the live state or, with `results`, also the final results.
  case display(of: String, results: Bool = false)

  /// The user, if the caller is a user.
  public var user: UserID? { if case .user(let user) = self { user } else { nil } }
}

/// Who may send a command or ask a query. Every command and query must declare its access, so that none is
/// open by oversight.
public struct Access: Sendable {
  /// Ends the sentence "This is for …".
  package let description: String
  package let admitsAnonymous: Bool
  private var admitsDisplays = false
  package private(set) var admitsGuests = false
  /// Whether only staff are admitted. Staff's commands may touch every member, and so have no work limit.
  package private(set) var isTrusted = false
  private let admits: @Sendable (UserID, Context) throws -> Bool

  /// For the operator, and the users that `admits` accepts. The description ends the sentence "This is for …".
  public init(_ description: String, admits: @escaping @Sendable (UserID, Context) throws -> Bool) {
    self.init(description, admitsAnonymous: false, admits: admits)
  }

  private init(
    _ description: String, admitsAnonymous: Bool,
    admits: @escaping @Sendable (UserID, Context) throws -> Bool
  ) {
    self.description = description
    self.admitsAnonymous = admitsAnonymous
    self.admits = admits
  }

  /// Anyone, even without logging in.
  public static let anyone = Access("anyone", admitsAnonymous: true) { _, _ in true }.andGuests
  /// Any registered user who is not a show's guest, and the operator.
  public static let users = Access("users") { _, _ in true }
  /// The operator alone.
  public static let `operator` = Access("the operator") { _, _ in false }

  /// Also admits displays. The query must then limit each display to its own show.
  package var andDisplays: Access {
    var access = self
    access.admitsDisplays = true
    return access
  }

  /// Also admits the guests of shows. Every other access except `anyone` refuses them.
  public var andGuests: Access {
    var access = self
    access.admitsGuests = true
    return access
  }

  /// The same access, without the limit on a command's work.
  package var trusted: Access {
    var access = self
    access.isTrusted = true
    return access
  }

  func check(_ name: @autoclosure () -> String, in context: Context) throws {
    switch context.caller {
    case .operator: break
    case .anonymous: guard admitsAnonymous else { throw Refusal.loginRequired(for: name()) }
    case .display: guard admitsDisplays else { throw Refusal.notForDisplay }
    case .user(let user):
      guard try context.userExists(user) else {
        throw Refusal.notFound("unknown_actor", "There is no user '\(user)' to act as.")
      }
      for gate in context.views.catalog.gates {
        if let refusal = try gate(user, self, context) { throw refusal }
      }
      guard try admits(user, context) else {
        throw Refusal.forbidden("not_permitted", "\(name()) is for \(description).")
      }
    }
  }
}

/// Returns the refusal for a user who may send no message at all, such as a banned user.
package typealias Gate = @Sendable (UserID, Access, Context) throws -> Refusal?

extension Refusal {
  package static func loginRequired(for name: String) -> Refusal {
    Refusal(.unauthenticated, reason: "login_required", message: "Log in to use \(name).")
  }

  package static let notForDisplay = forbidden(
    "not_for_display",
    "A display reads its show's wall, board and open question. One that was added with 'results' also reads "
      + "the show, its sponsors and its closed questions.")
}
