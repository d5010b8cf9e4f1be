import TallybookFeatureKit

/// The rules of addresses.
enum EmailAddress {
  /// What addresses are compared by.
  static func key(_ address: String) -> String { address.caseless.boundedKey }

  /// Takes `local@domain` in any script, and nothing that could end a mail header or name a second recipient.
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
