import TallybookAccounts
import TallybookFeatureKit

/// The devices that each user has registered for pushes. A token belongs to one user at a time.
struct PushDevices: Projection {
  static let name = "push-devices"
  static let version = 1

  struct Registration: Row {
    let device: PushDevice
    /// Nil for a registration that is tied to no login, and lasts until it is removed.
    let loginHash: String?
    let position: Int
  }

  /// By the hash of the token, since a token may be longer than a key.
  private var registrations: Table<Pair<UserID, String>, Registration>
  private var owners: Table<String, UserID>

  init(_ tables: inout Tables) {
    registrations = tables.owned("registrations")
    owners = tables.table("owners")
  }

  static func fold(_ on: Folds<PushDevices>) {
    on(DeviceRegistered.self) { view, event, stamp in
      guard !stamp.isBlank else { return }
      let device = PushDevice(token: event.token, service: event.service, registeredAt: stamp.recordedAt)
      try view.registrations.put(
        Registration(device: device, loginHash: event.loginHash, position: stamp.position),
        at: Pair(event.user, event.token.blake2b))
      try view.owners.put(event.user, at: event.token.blake2b)
    }
    on(DeviceRemoved.self) { view, event, _ in
      guard try view.registrations.take(Pair(event.user, event.token.blake2b)) != nil else { return }
      try view.owners.remove(event.token.blake2b)
    }
  }

  mutating func erase(_ user: UserID) throws {
    try registrations.forEach(in: .under(user)) { key, _ in try owners.remove(key.second) }
  }

  func owner(of token: String) throws -> UserID? { try owners[token.blake2b] }

  /// The user's registrations, oldest first, including those whose login has ended.
  func all(of user: UserID) throws -> [Registration] {
    try registrations.rows(in: .under(user)).map(\.value).sorted { $0.position < $1.position }
  }
}

extension Context {
  var pushDevices: PushDevices { view() }

  /// Whether the registration's login is still open. Checking here covers every way in which a login can end,
  /// including expiry.
  func isCurrent(_ registration: PushDevices.Registration) throws -> Bool {
    try registration.loginHash.map { try login(withTokenHash: $0) != nil } ?? true
  }

  func currentDevices(of user: UserID) throws -> [PushDevices.Registration] {
    try bans.contains(user) ? [] : pushDevices.all(of: user).filter(isCurrent)
  }
}

// A user who takes over a device must not learn from their export who had the device before.
extension DeviceRemoved { package static var readers: EventReaders { .owner } }
