import Foundation
import Tallybook
import TallybookCSodium

/// A parsed OpenID Connect ID token. Nothing in it can be trusted until its signature is checked.
struct IDToken {
  /// How far a provider's clock may be ahead of ours.
  private static let leeway = 60.0

  let keyID: String?
  let issuer: String
  let signed: [UInt8]
  let signature: [UInt8]
  private let claims: JSON

  init(_ text: String) throws {
    func object(_ part: Substring) -> JSON? {
      let json = [UInt8](base64URL: part)?.withUnsafeBytes { try? JSON(parsing: $0) }
      return json?.members.flatMap { Set($0.map(\.name)).count == $0.count ? json : nil }
    }
    let parts = text.split(separator: ".", omittingEmptySubsequences: false)
    guard parts.count == 3, let header = object(parts[0]), let claims = object(parts[1]),
      let signature = [UInt8](base64URL: parts[2]), let issuer = claims["iss"]?.string
    else { throw Refusal.badIDToken("is not an ID token") }
    guard header["alg"] == "RS256", header["crit"] == nil else {
      throw Refusal.badIDToken("is not signed with RS256")
    }
    keyID = header["kid"]?.string
    signed = Array("\(parts[0]).\(parts[1])".utf8)
    (self.issuer, self.signature, self.claims) = (issuer, signature, claims)
  }

  /// The token's subject, if the token is valid now and names no audience outside `audiences`.
  func subject(for audiences: Set<String>, now: Timestamp) throws -> String {
    let meantFor = claims["aud"].map { $0.elements ?? [$0] } ?? []
    guard !meantFor.isEmpty, meantFor.allSatisfy({ $0.string.map(audiences.contains) == true }) else {
      throw Refusal.badIDToken("is meant for another audience")
    }
    let seconds = now.date.timeIntervalSince1970
    guard let expiry = time("exp"), seconds < expiry else { throw Refusal.badIDToken("has expired") }
    guard ["iat", "nbf", "auth_time"].allSatisfy({ time($0) ?? 0 <= seconds + Self.leeway }) else {
      throw Refusal.badIDToken("is not valid yet")
    }
    guard let subject = claims["sub"]?.string, !subject.isEmpty else {
      throw Refusal.badIDToken("has no subject")
    }
    return subject
  }

  /// Refuses unless the token answers the app's own request to the provider. An app on Apple's platforms gives the
  /// provider the nonce's SHA-256 in hexadecimal, as a rule.
  func check(nonce: String) throws {
    var hash = [UInt8](repeating: 0, count: crypto_hash_sha256_bytes())
    crypto_hash_sha256(&hash, nonce, UInt64(nonce.utf8.count))
    guard [nonce, String(hex: hash)].contains(claims["nonce"]?.string) else {
      throw Refusal.badIDToken("has another 'nonce'")
    }
  }

  /// What the core needs to accept the token only once and to know its age. A token without an age counts as
  /// old.
  var proof: IdentityProof {
    // An RS256 signature is deterministic and unguessable, so it identifies the token however it is encoded.
    IdentityProof(
      digest: String(hex: signature.drop { $0 == 0 }).blake2b, expires: timestamp(time("exp")),
      authenticatedAt: timestamp(time("auth_time") ?? time("iat")))
  }

  private func time(_ claim: String) -> Double? {
    if case .number(let digits) = claims[claim] { Double(digits) } else { nil }
  }

  private func timestamp(_ seconds: Double?) -> Timestamp {
    let latest = Double(Timestamp.supported.upperBound.milliseconds)
    return Timestamp(milliseconds: Int(min(max(0, 1000 * (seconds ?? 0)), latest)))
  }
}

extension Refusal {
  static func badIDToken(_ fault: String) -> Refusal {
    forbidden("bad_id_token", "Field 'idToken' \(fault).")
  }
}

extension [UInt8] {
  init?(base64URL text: some StringProtocol) {
    let standard = text.replacingOccurrences(of: "-", with: "+").replacingOccurrences(of: "_", with: "/")
    guard let data = Data(base64Encoded: standard + String(repeating: "=", count: -standard.utf8.count & 3))
    else {
      return nil
    }
    self.init(data)
  }
}
