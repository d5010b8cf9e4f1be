import Foundation
import Synchronization

/// Where a book keeps its login between runs. On Apple's platforms, implement it with the Keychain.
///
/// It holds one small value, which is secret.
public protocol CredentialStore: Sendable {
  /// What was last saved, or nil if nothing was.
  func load() throws -> Data?

  /// Replaces what was saved.
  func save(_ credentials: Data) throws
}

/// The default store: a file in the book's folder.
struct CredentialFile: CredentialStore {
  private static let name = "credentials"

  let folder: Folder

  func load() throws -> Data? { try folder.read(Self.name) }

  func save(_ credentials: Data) throws { try folder.write(credentials, to: Self.name, durably: true) }
}

/// The user or screen that owns a session's queue and cache.
enum SessionOwner: Hashable, Codable, Sendable {
  case user(UserID)
  /// A screen, by a name that is made from its token.
  case display(String)

  var user: UserID? { if case .user(let user) = self { user } else { nil } }

  /// An id may be `..`, or differ from another in case alone, so it is spelled in hexadecimal.
  var folderName: String {
    switch self {
    case .user(let user): "user-" + String(hex: user.rawValue.utf8)
    case .display(let name): "display-" + name
    }
  }
}

struct Credentials: Codable, Equatable, Sendable {
  /// The user or screen. A logout clears it, but it is kept when the server ends the login.
  var holder: SessionOwner?
  var token: String?
  /// The device token, which shows the server that this device has logged in before. A logout keeps it.
  var device: String?
  /// The tokens of logins that were logged out while the server was unreachable.
  var unclosed: [String] = []

  /// Forgets the login, and records that the server must still close it. Only staff can revoke a screen's
  /// token.
  mutating func leave() {
    if let token, holder?.user != nil { unclosed = (unclosed + [token]).suffix(16) }
    (holder, token) = (nil, nil)
  }
}

/// The credentials in memory and in their store.
final class SavedCredentials: Sendable {
  private let store: any CredentialStore
  private let state: Mutex<Credentials>

  /// Credentials that cannot be decoded count as no login, since logging in again replaces them.
  init(_ store: any CredentialStore) throws {
    self.store = store
    state = Mutex(
      try store.load().flatMap { try? JSONDecoder().decode(Credentials.self, from: $0) } ?? Credentials())
  }

  var current: Credentials { state.withLock { $0 } }

  func token(of holder: SessionOwner) -> String? { state.withLock { $0.holder == holder ? $0.token : nil } }

  /// Changes nothing if the new credentials cannot be saved.
  func update(_ change: (inout Credentials) -> Void) throws {
    try state.withLock { state in
      var changed = state
      change(&changed)
      if changed != state { try store.save(JSONEncoder().encode(changed)) }
      state = changed
    }
  }

  /// Forgets a token that the server rejects. If saving fails, the next run gets the same rejection and tries
  /// again.
  func drop(_ token: String) {
    state.withLock { state in
      guard state.token == token else { return }
      state.token = nil
      try? store.save(JSONEncoder().encode(state))
    }
  }
}
