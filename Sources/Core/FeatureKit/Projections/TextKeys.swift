import Foundation

extension String {
  /// The text after NFKC and case folding, so that `Ada`, `ADA` and `Ａｄａ` are equal.
  package var caseless: String {
    if utf8.allSatisfy({ $0 < 0x80 }) { return lowercased() }
    return precomposedStringWithCompatibilityMapping.folding(options: .caseInsensitive, locale: nil)
      .precomposedStringWithCompatibilityMapping
  }

  /// The text without case, accents or outer spaces.
  public var simplified: String {
    caseless.folding(options: .diacriticInsensitive, locale: nil).trimmingCharacters(
      in: .whitespacesAndNewlines)
  }

  /// The text, shortened to fit into a key. A long text becomes its first characters and a hash of the whole.
  public var boundedKey: String {
    utf8.count <= 200 ? self : String(unicodeScalars.prefix(40)) + "#" + Digest(of: Array(utf8)).description
  }
}
