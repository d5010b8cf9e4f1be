import Foundation
import TallybookFeatureKit

/// The rules of usernames.
enum Username {
  /// What names are compared by.
  static func key(_ name: String) -> String { name.caseless.boundedKey }

  /// Names that share one of these look alike. A capital and its small letter may resemble different things, as `I`
  /// does `l`, so there is one for the name as it is written and one for it without case.
  static func skeletons(_ name: String) throws -> [String] {
    let skeletons = try Set([name.precomposedStringWithCompatibilityMapping, name.caseless]).map {
      // Taking the case from a skeleton can give a letter that has a skeleton of its own: `M`, `m`, `rn`.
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

  /// Many scripts write vowels as marks on a letter. What cannot be seen would let one name pass for another.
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
