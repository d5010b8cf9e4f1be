import Foundation
import Tallybook
import TallybookCCurl

/// An issuer of ID tokens, with its keys, which are fetched when they are needed and again as they rotate.
actor IdentityProvider {
  struct Settings {
    let name: String
    let issuers: Set<String>
    var audiences: Set<String>
    var keysURL: String

    static func apple(_ clientID: String) -> Settings {
      Settings(
        name: "apple", issuers: ["https://appleid.apple.com"], audiences: [clientID],
        keysURL: "https://appleid.apple.com/auth/keys")
    }

    static func google(_ clientID: String) -> Settings {
      Settings(
        name: "google", issuers: ["https://accounts.google.com", "accounts.google.com"],
        audiences: [clientID],
        keysURL: "https://www.googleapis.com/oauth2/v3/certs")
    }

    static func facebook(_ appID: String) -> Settings {
      Settings(
        name: "facebook", issuers: ["https://www.facebook.com", "https://facebook.com"], audiences: [appID],
        keysURL: "https://limited.facebook.com/.well-known/oauth/openid/jwks/")
    }
  }

  /// Keys are fetched again after this long, so that a withdrawn key stops working.
  private static let freshness = Duration.seconds(900)
  /// How long cached keys stay valid while the provider is unreachable.
  private static let grace = Duration.seconds(6 * 3600)
  /// The least time between fetches, so that tokens with unknown key ids cannot make the server flood the
  /// provider.
  private static let pause = Duration.seconds(1)

  nonisolated let settings: Settings
  private let log: ServerLog
  private var known: (keys: [SigningKey], at: ContinuousClock.Instant)?
  private var nextFetch = ContinuousClock.now
  private var fetching: Task<Bool, Never>?

  init(_ settings: Settings, log: ServerLog) { (self.settings, self.log) = (settings, log) }

  /// The keys that a token with this key id may be signed with.
  func keys(withID id: String?) async throws -> [SigningKey] {
    func matches(within age: Duration) -> [SigningKey] {
      guard let known, .now < known.at + age else { return [] }
      return known.keys.filter { id == nil || $0.id == id }
    }
    guard matches(within: Self.freshness).isEmpty else { return matches(within: Self.grace) }
    let fetch = fetching ?? Task { await refresh() }
    fetching = fetch
    guard await fetch.value || !matches(within: Self.grace).isEmpty else {
      throw Refusal(
        .unavailable, reason: "provider_unreachable",
        message: "\(settings.name) cannot be asked for its keys.")
    }
    return matches(within: Self.grace)
  }

  private func refresh() async -> Bool {
    try? await Task.sleep(until: nextFetch)
    defer { (fetching, nextFetch) = (nil, .now + Self.pause) }
    do {
      let set = try await offPool { [settings] in
        try download(settings.keysURL).withUnsafeBytes { try JSON(parsing: $0) }
      }
      guard let keys = set["keys"]?.elements else { throw FetchError(description: "It is no key set.") }
      known = (keys.compactMap(SigningKey.init), .now)
      return true
    } catch {
      log.note("Cannot get \(settings.keysURL): \(error)")
      return false
    }
  }
}

extension [IdentityProvider] {
  /// - Parameter name: The provider that the client expects, if it says.
  func identity(provenBy token: IDToken, at name: String?, now: Timestamp) async throws -> LinkedIdentity {
    guard
      let provider = first(where: {
        $0.settings.issuers.contains(token.issuer) && $0.settings.name == name ?? $0.settings.name
      })
    else { throw Refusal.badIDToken("is from an issuer that this server does not take") }
    guard try await provider.keys(withID: token.keyID).contains(where: { $0.hasSigned(token) }) else {
      throw Refusal.badIDToken("is not signed by its issuer")
    }
    return LinkedIdentity(
      provider: provider.settings.name, subject: try token.subject(for: provider.settings.audiences, now: now)
    )
  }
}

private struct FetchError: Error, CustomStringConvertible { let description: String }

/// Gets a document of up to 1 MiB, and blocks for up to 10 seconds.
private func download(_ url: String) throws -> [UInt8] {
  var body: [UInt8] = []
  let code = withUnsafeMutablePointer(to: &body) { body in
    tallybook_get(
      url, "tally-server/\(tallybookVersion)", 10,
      { bytes, _, count, body in
        guard let body = body?.assumingMemoryBound(to: [UInt8].self), body.pointee.count + count <= 1 << 20
        else { return 0 }
        body.pointee += Bytes(start: bytes, count: count)
        return count
      }, body)
  }
  guard code == CURLE_OK else {
    throw FetchError(description: String(cString: curl_easy_strerror(code)) + ".")
  }
  return body
}
