import Foundation
import TallybookFeatureKit

/// How a field such as `photo` refers to an uploaded picture: `picture:SECRET:ID`.
///
/// The secret signs the picture's URLs. So a server on any node can sign the pictures in a query's result,
/// without a key of its own. Text that only looks like a reference gets a signature that opens nothing.
package struct PictureReference: CustomStringConvertible {
  package static let prefix = "picture:"
  /// The part of a picture's URL that precedes the id.
  package static let path = "/v1/pictures/"

  package let secret: String
  package let id: PictureID

  package var description: String { "\(Self.prefix)\(secret):\(id)" }
}

extension PictureReference {
  package init?(_ text: String) {
    guard text.hasPrefix(Self.prefix) else { return nil }
    let parts = text.split(separator: ":", maxSplits: 2).map(String.init)
    guard parts.count == 3, parts[1].utf8.count == 32, parts[1].isID, parts[2].isID else { return nil }
    self.init(secret: parts[1], id: PictureID(parts[2]))
  }

  /// The picture that a client names by its id, its reference or its URL, with or without a host.
  static func id(in text: String) -> PictureID? {
    if let reference = PictureReference(text) { return reference.id }
    if text.isID { return PictureID(text) }
    guard let path = URLComponents(string: text)?.path, let end = path.firstRange(of: Self.path)?.upperBound
    else { return nil }
    let name = String(path[end...])
    return name.isID ? PictureID(name) : nil
  }
}

extension Picture {
  /// The key that encrypts a picture's bytes, derived from the key text in the picture's event.
  static func sealingKey(from key: String) -> SecretKey { masterKey(from: key).derived(1) }

  package var reference: PictureReference {
    PictureReference(
      secret: withUnsafeBytes(of: Self.masterKey(from: key).derived(2).words) { String(hex: $0.prefix(16)) },
      id: id)
  }

  private static func masterKey(from key: String) -> SecretKey {
    SecretKey(words: SIMD32(Digest(of: Array(key.utf8)).bytes))
  }
}
