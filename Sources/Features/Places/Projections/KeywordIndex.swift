import Foundation
import TallybookFeatureKit

/// Each place's words, and an index from any part of a word to the keywords that contain it.
///
/// A keyword is a word, or a piece of a long word. Each keyword has a layer in the spatial index.
struct KeywordIndex {
  /// How many characters of a term are looked up. The pieces of a long word overlap by this many characters.
  private static let probe = 8
  private static let piece = 32
  /// A term that is part of more keywords than this is too broad, so the search does not use those keywords'
  /// layers.
  private static let mostKeywords = 64

  /// The words of each place, with spaces between them.
  private var texts: Table<PlaceID, String>
  /// Each suffix of a keyword, cut to `probe` characters, paired with the keyword.
  private var suffixes: KeySet<Pair<String, String>>

  init(_ tables: inout Tables) {
    texts = tables.table("texts")
    suffixes = tables.table("suffixes")
  }

  /// The words of a text, without case and accents.
  static func words(in text: String) -> [String] {
    text.searchable.unicodeScalars.split { $0.value <= 0x20 || !$0.isASCII && $0.properties.isWhitespace }
      .map { String($0) }
  }

  static func keywords(of words: [String]) -> Set<String> {
    Set(
      words.flatMap { word -> [String] in
        guard word.utf8.count > piece else { return [word] }
        let characters = Array(word.unicodeScalars)
        return stride(from: 0, to: max(1, characters.count - probe), by: piece - probe).map {
          String(String.UnicodeScalarView(characters[$0...].prefix(piece)))
        }
      })
  }

  /// The candidate keywords for a term: every matching place has at least one. Nil if there are too many.
  func keywords(for term: String) throws -> Set<String>? {
    var found: Set<String> = []
    try suffixes.scan(.beginning(with: String(term.unicodeScalars.prefix(Self.probe)))) { key, _ in
      found.insert(key.second)
      return found.count <= Self.mostKeywords
    }
    return found.count <= Self.mostKeywords ? found : nil
  }

  /// Whether each term is part of one of the place's words.
  func place(_ id: PlaceID, holds terms: [String]) throws -> Bool {
    guard !terms.isEmpty else { return true }
    let text = try texts[id] ?? ""
    return terms.allSatisfy { text.holds($0) }
  }

  mutating func setWords(_ words: [String]?, of id: PlaceID) throws {
    try texts.put(words?.joined(separator: " "), at: id)
  }

  /// Indexes a keyword when its first place is added, or removes it when its last place is gone.
  mutating func setListed(_ isListed: Bool, _ keyword: String) throws {
    let characters = keyword.unicodeScalars
    for start in characters.indices {
      let suffix = String(characters[start...].prefix(Self.probe))
      let key = Pair(suffix, keyword)
      if isListed { try suffixes.insert(key) } else { try suffixes.remove(key) }
    }
  }
}

extension String {
  /// Compares bytes, which is far quicker than `contains`. Words hold no NUL.
  func holds(_ term: String) -> Bool { withCString { strstr($0, term) != nil } }
}
