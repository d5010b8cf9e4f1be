import Tallybook
@_exported import TallybookCoreTesting

extension TestBook {
  /// Makes a new store, which is deleted with this object.
  ///
  /// - Parameters:
  ///   - users: The users to register, each with their id as their name. A book with `.hostUsers` enrolls them.
  ///   - features: Your own features, which are added to the standard ones.
  ///   - only: The features to have instead of the standard ones. The features that they require are added.
  /// - Throws: A `StoreError`, for example if a feature is declared wrongly.
  public convenience init(users: UserID..., features: [Feature] = [], only: [Feature]? = nil) throws {
    try self.init(allFeatures: Self.list(only: only, adding: features), sharing: nil) {
      try Store.create(at: $0)
    }
    try add(users)
  }

  /// A book with a custom feature also gets the command that implements `given`.
  package static func list(only: [Feature]?, adding features: [Feature]) -> [Feature] {
    Feature.list(only: only, adding: features.isEmpty && only == nil ? [] : features + [.givens])
  }

  package func add(_ users: [UserID]) throws {
    for user in users {
      if store.catalog.has(.hostUsers) {
        try send(EnrollUser(user: user), as: .operator)
      } else {
        let name = String(user.rawValue.suffix(32).map { "|:".contains($0) ? "-" : $0 })
        try send(RegisterUser(user: user, username: name), as: .operator)
      }
    }
  }
}
