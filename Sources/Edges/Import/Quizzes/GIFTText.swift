/// GIFT text that records whether each character was escaped with a backslash.
struct GIFTText {
  private var characters: ArraySlice<(value: Unicode.Scalar, isLiteral: Bool)> = []

  init(_ source: String) {
    var rest = source.unicodeScalars[...]
    while let next = rest.popFirst() {
      if next == "\\", let escaped = rest.first, "~=#{}:\\n".unicodeScalars.contains(escaped) {
        characters.append((escaped == "n" ? "\n" : escaped, true))
        rest.removeFirst()
      } else {
        characters.append((next, false))
      }
    }
  }

  private init(_ characters: ArraySlice<(value: Unicode.Scalar, isLiteral: Bool)>) {
    self.characters = characters
  }

  var text: String { String(String.UnicodeScalarView(characters.map(\.value))) }
  var trimmed: GIFTText { GIFTText(characters.drop(while: \.value.properties.isWhitespace)) }

  /// The unescaped braces, in order.
  var braces: [Unicode.Scalar] {
    characters.filter { !$0.isLiteral && ($0.value == "{" || $0.value == "}") }.map(\.value)
  }

  var withoutFormat: (format: String?, GIFTText) {
    for format in ["html", "moodle", "plain", "markdown"] {
      if let rest = trimmed.dropping("[\(format)]") { return (format, rest) }
    }
    return (nil, self)
  }

  func dropping(_ mark: String) -> GIFTText? {
    let count = mark.unicodeScalars.count
    let isMark = characters.prefix(count).elementsEqual(mark.unicodeScalars) {
      !$0.isLiteral && $0.value == $1
    }
    return isMark ? GIFTText(characters.dropFirst(count)) : nil
  }

  func find(_ mark: String) -> Int? {
    characters.indices.first { GIFTText(characters[$0...]).dropping(mark) != nil }
  }

  func cut(at mark: String) -> (GIFTText, GIFTText)? {
    find(mark).map { (GIFTText(characters[..<$0]), GIFTText(characters[($0 + mark.count)...])) }
  }

  /// Splits the text before each of `marks`. The first part is the text before the first mark.
  func split(before marks: String) -> [GIFTText] {
    let starts = characters.indices.filter {
      !characters[$0].isLiteral && marks.unicodeScalars.contains(characters[$0].value)
    }
    return zip([characters.startIndex] + starts, starts + [characters.endIndex]).map {
      GIFTText(characters[$0..<$1])
    }
  }
}
