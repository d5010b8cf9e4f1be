extension String {
  /// The text with every character escaped that a terminal would obey, or that would reorder the line.
  var printable: String {
    var result = ""
    for scalar in unicodeScalars {
      switch scalar.value {
      case 0x0a: result += "\\n"
      case 0x09: result += "\\t"
      case 0..<0x20, 0x7f...0x9f, 0x2028...0x202e, 0x2066...0x2069:
        result += "\\u{\(String(scalar.value, radix: 16))}"
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result
  }

  /// The columns that the text takes.
  var columns: Int { utf8.count == count ? count : reduce(0) { $0 + $1.columns } }

  /// The text, cut with an ellipsis if it takes more than `limit` columns.
  func fitted(to limit: Int) -> String {
    guard columns > limit else { return self }
    var room = limit - 1
    return prefix {
      room -= $0.columns
      return room >= 0
    } + "…"
  }

  /// The words, broken into lines of at most `limit` columns where they can be.
  func wrapped(to limit: Int) -> [String] {
    split(separator: " ").reduce(into: []) { lines, word in
      if let last = lines.last, last.columns + 1 + word.count <= limit {
        lines[lines.count - 1] += " " + word
      } else {
        lines.append(String(word))
      }
    }
  }
}

extension Character {
  /// Two for East Asian scripts and emoji.
  fileprivate var columns: Int {
    if unicodeScalars.contains(where: { $0.properties.isEmojiPresentation || $0.value == 0xfe0f }) {
      return 2
    }
    return switch unicodeScalars.first?.value ?? 0 {
    case 0x1100...0x115f, 0x2e80...0xa4cf, 0xac00...0xd7a3, 0xf900...0xfaff, 0xfe30...0xfe6f, 0xff00...0xff60,
      0xffe0...0xffe6, 0x20000...0x3fffd:
      2
    default: 1
    }
  }
}
