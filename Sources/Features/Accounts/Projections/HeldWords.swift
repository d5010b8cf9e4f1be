import TallybookFeatureKit

/// The words that make a text wait for staff's approval.
package struct HeldWords: Projection {
  package static let name = "held-words"
  package static let version = 1

  /// Shorter words are not searched for inside names, since they occur in too many harmless names.
  private static let shortestWithinName = 4

  private struct List: Row {
    let words: [String]
  }

  /// One row, unless the list is empty.
  private var lists: Table<Int, List>

  package init(_ tables: inout Tables) { lists = tables.table("list") }

  package static func fold(_ on: Folds<HeldWords>) {
    on(HeldWordsListed.self) { view, event, _ in
      try view.lists.put(event.words.isEmpty ? nil : List(words: event.words), at: 0)
    }
  }

  var all: [String] {
    get throws { try lists[0]?.words ?? [] }
  }

  /// Whether the text contains a held word as a whole word.
  package func occur(in text: @autoclosure () -> String) throws -> Bool {
    let listed = try all
    return !listed.isEmpty && !Set(Self.words(in: text())).isDisjoint(with: listed)
  }

  /// Whether a name contains a held word. Names have no spaces, so the word may be anywhere, even across dots
  /// and hyphens.
  func occur(inName name: String) throws -> Bool {
    let listed = try all
    guard !listed.isEmpty else { return false }
    let words = Self.words(in: name)
    let (parts, joined) = (
      words + words.flatMap { $0.split { $0.isNumber }.map(String.init) }, words.joined()
    )
    return listed.contains { $0.count < Self.shortestWithinName ? parts.contains($0) : joined.contains($0) }
  }

  /// The text's words without case or accents, and without the invisible characters that could split a word
  /// unnoticed.
  static func words(in text: String) -> [String] {
    let visible = String(text.unicodeScalars.filter { !$0.properties.isDefaultIgnorableCodePoint })
    return visible.simplified.split { !$0.isLetter && !$0.isNumber }.map(String.init)
  }
}

extension Context {
  package var heldWords: HeldWords { view() }
}
