import TallybookFeatureKit

/// The devices on which each user has logged in, by the hashes of their tokens.
struct Devices: Projection {
  static let name = "devices"
  static let version = 1

  /// Each is allowed guesses of its own, so a user has only so many.
  private static let limit = 10

  private struct Known: Row {
    /// The one that logged in last comes last.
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
  /// The user whom a login names, if they have logged in on the device with this token.
  package func user(withLogin login: String, knownOn device: String) throws -> UserID? {
    try user(withLogin: login).flatMap { try view(Devices.self).knows(device, of: $0) ? $0 : nil }
  }
}
