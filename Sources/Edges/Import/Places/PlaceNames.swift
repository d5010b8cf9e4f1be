import Tallybook

/// Finds the property that holds the names, in a file where no feature has a `name` or `title`.
struct PlaceNames {
  private static let translations =
    "nom nombre nome naam navn namn nazev název nazwa nimi bezeichnung label название"
  /// A key with one of these words names something other than the place.
  private static let others =
    "street road addr city town county state country district ward owner operator user file"

  private var features = 0
  /// A sample of the distinct values of each key.
  private var texts: [String: Set<String>] = [:]

  mutating func observe(_ properties: JSON?) {
    guard features < 1000 else { return }
    features += 1
    for member in properties?.members?.prefix(200) ?? [] where texts.count < 200 || texts[member.name] != nil
    {
      guard let text = member.value.string, text.contains(where: \.isLetter) else { continue }
      texts[member.name, default: []].insert(String(text.prefix(100)))
    }
  }

  /// The key that holds the names, or nil if there is none. Ambiguity is refused, since a reimport cannot fix names.
  func key() throws -> String? {
    let keys = texts.keys.sorted()
    let exact = keys.filter { Self.translations.words.contains($0.folded) }
    let compound = keys.filter { key in
      let words = key.lowercased().split { !$0.isLetter }.map(String.init)
      return
        (key.folded.contains("name") || words.contains(where: (Self.translations.words + ["nm"]).contains))
        && !Self.others.words.contains(where: key.folded.contains)
    }
    let likely = exact.isEmpty ? compound : exact
    if likely.count == 1 { return likely[0] }
    // Names differ from place to place, and unlike codes they are mostly letters.
    let varied = keys.filter { key in
      let wordy = texts[key]?.filter { !$0.contains("/") && 4 * $0.count(where: \.isNumber) < $0.count } ?? []
      return 2 * wordy.count > max(2, features) && !["category", "address", "type"].contains(key.folded)
    }
    let candidates = likely.isEmpty ? varied : likely
    guard let first = candidates.first else { return nil }
    let word = first.contains(where: \.isWhitespace) ? "'name=\(first)'" : "name=\(first)"
    throw Refusal.invalid(
      "ambiguous_names",
      "No feature has a 'name'. The names may be in \(candidates.prefix(10).map(\.quoted).joined(separator: " or ")). "
        + "Say which, as in --column \(word), or do without: --column name=none.")
  }
}
