import TallybookFeatureKit

extension Access {
  /// Organizers, admins and the operator.
  public static let staff = Access("staff") { _, context in try context.isStaff }.trusted
  /// Admins and the operator.
  public static let admins = Access("admins") { _, context in try context.isAdmin }.trusted
}

extension Context {
  /// Whether the caller is an organizer, an admin or the operator.
  public var isStaff: Bool {
    get throws { try role != .member }
  }

  /// Whether the caller is an admin or the operator.
  package var isAdmin: Bool {
    get throws { try role == .admin }
  }

  /// Whether the caller is this user or the operator, who alone read what is private to them.
  public func speaks(for user: UserID) -> Bool { caller == .operator || caller == .user(user) }

  private var role: UserRole {
    get throws {
      caller == .operator ? .admin : try caller.user.map { try accounts.existing($0).role } ?? .member
    }
  }
}
