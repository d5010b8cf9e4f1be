import TallybookFeatureKit

/// How email addresses are validated and compared.
enum EmailAddress {
  /// The normalized form in which addresses are compared.
  static func key(_ address: String) -> String { address.caseless.boundedKey }

  /// Accepts `local@domain` in any script. Refuses anything that could end a mail header or name a second
  /// recipient.
  static func validate(_ address: String) throws {
    let parts = address.unicodeScalars.split(separator: "@", omittingEmptySubsequences: false)
    guard parts.count == 2, address.utf8.count <= 254, address.isOneVisibleWord,
      !address.unicodeScalars.contains(where: #"<>()[],;:"\"#.unicodeScalars.contains),
      parts.allSatisfy({
        !$0.split(separator: ".", omittingEmptySubsequences: false).contains(where: \.isEmpty)
      })
    else { throw Refusal.invalid("bad_email", "Field 'email' must be one address, such as ada@example.org.") }
  }
}
