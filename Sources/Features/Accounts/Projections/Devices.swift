import TallybookFeatureKit

/// The devices on which each user has logged in, by the hashes of their tokens.
struct Devices: Projection {
  static let name = "devices"
  static let version = 1

  /// The most devices per user. Each device has its own allowance of password guesses.
  private static let limit = 10

  private struct Known: Row {
    /// Ordered by the time of the last login, the most recent last.
    var hashes: [String]
  }

  private var known: Table<UserID, Known>

  init(_ tables: inout Tables) { known = tables.owned("known") }

  static func fold(_ on: Folds<Devices>) {
    on(LoginOpened.self) { view, event, _ in
      guard let hash = event.deviceHash else { return }
      let others = try view.known[event.user]?.hashes.filter { $0 != hash } ?? []
      try view.known.put(Known(hashes: others.suffix(limit - 1) + [hash]), at: event.user)
    }
  }

  func knows(_ token: String, of user: UserID) throws -> Bool {
    try known[user]?.hashes.contains(Token.hash(token)) == true
  }
}

extension Context {
  /// The user with this username or address, if that user has logged in on the device with this token.
  package func user(withLogin login: String, knownOn device: String) throws -> UserID? {
    try user(withLogin: login).flatMap { try view(Devices.self).knows(device, of: $0) ? $0 : nil }
  }
}
