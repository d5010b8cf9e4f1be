import Foundation
import TallybookFeatureKit

/// How usernames are validated and compared.
enum Username {
  /// The normalized form in which names are compared.
  static func key(_ name: String) -> String { name.caseless.boundedKey }

  /// Two names look alike if they share a skeleton. A name has a skeleton for its written form and one for
  /// its caseless form, since a capital and its small letter may resemble different letters: `I` resembles
  /// `l`, and `i` does not.
  static func skeletons(_ name: String) throws -> [String] {
    let skeletons = try Set([name.precomposedStringWithCompatibilityMapping, name.caseless]).map {
      // Removing a skeleton's case can produce a letter with another skeleton: `M` becomes `m`, whose
      // skeleton is `rn`.
      try $0.skeleton.caseless.skeleton.caseless.boundedKey
    }
    return Set(skeletons).sorted()
  }

  static func validate(_ name: String) throws {
    guard (3...32).contains(name.count), name.allSatisfy(isAllowed) else {
      throw Refusal.invalid(
        "bad_username", "Field 'username' must have 3 to 32 letters, digits, '.', '_' or '-'.")
    }
  }

  /// Marks are allowed, since many scripts write vowels as marks on a letter. Invisible characters are
  /// refused, since they would let one name pass for another.
  private static func isAllowed(_ character: Character) -> Bool {
    character.unicodeScalars.enumerated().allSatisfy { place, scalar in
      guard !scalar.properties.isDefaultIgnorableCodePoint else { return false }
      return switch scalar.properties.generalCategory {
      case .uppercaseLetter, .lowercaseLetter, .titlecaseLetter, .modifierLetter, .otherLetter,
        .decimalNumber:
        true
      case .nonspacingMark, .spacingMark: place > 0 || scalar.properties.generalCategory == .spacingMark
      default: scalar == "." || scalar == "_" || scalar == "-"
      }
    }
  }
}
