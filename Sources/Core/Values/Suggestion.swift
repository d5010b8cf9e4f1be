extension String {
  /// The text in quotes for a message, cut short if it is long.
  package var quoted: String {
    unicodeScalars.dropFirst(64).isEmpty ? "'\(self)'" : "'\(String(unicodeScalars.prefix(64)))…'"
  }

  /// A sentence that suggests the name in `known` that this text misspells, or else the only name with this prefix.
  /// It is empty if none is close, since a name that merely looks alike may do something else.
  package func suggestion(among known: [String], spelled: (String) -> String = { $0.quoted }) -> String {
    let typed = letters
    let names = Set(known).sorted().map { (name: $0, letters: $0.letters) }
    let near = names.compactMap { name, letters in slips(from: typed, to: letters).map { (name, $0) } }
    let longer = names.filter { typed.count >= 3 && $0.letters.starts(with: typed) }
    guard let name = near.min(by: { $0.1 < $1.1 })?.0 ?? (longer.count == 1 ? longer[0].name : nil) else {
      return ""
    }
    return " Did you mean \(spelled(name))?"
  }

  /// The name's letters, which are the same for `homeZone`, `home-zone` and `home_zone`.
  private var letters: [UInt8] {
    String(decoding: utf8.prefix(64), as: UTF8.self).lowercased().utf8.filter { !"-_".utf8.contains($0) }
  }
}

/// The edit distance between two names; nil if it is too large. One edit is always allowed, and two in a long
/// word with the right start. Shared words do not count, so `question.move` does not match `question.remove`.
private func slips(from typed: [UInt8], to known: [UInt8]) -> Int? {
  let (ours, theirs) = (typed.split(separator: UInt8(ascii: ".")), known.split(separator: UInt8(ascii: ".")))
  let differing = zip(ours, theirs).filter { $0 != $1 }
  let isLong = differing.allSatisfy { min($0.count, $1.count) >= 7 && $0.first == $1.first }
  let distance = editDistance(typed, known)
  return distance <= (isLong && ours.count == theirs.count ? 2 : 1) && distance < known.count ? distance : nil
}

/// The fewest letters to add, drop, change or swap with a neighbour.
private func editDistance(_ first: [UInt8], _ second: [UInt8]) -> Int {
  var (before, row) = ([Int](), Array(0...second.count))
  for (index, byte) in first.enumerated() {
    var next = [index + 1]
    for (column, other) in second.enumerated() {
      var least = min(next[column] + 1, row[column + 1] + 1, row[column] + (byte == other ? 0 : 1))
      if index > 0, column > 0, byte == second[column - 1], first[index - 1] == other {
        least = min(least, before[column - 1] + 1)
      }
      next.append(least)
    }
    (before, row) = (row, next)
  }
  return row[second.count]
}
