import TallybookCGumbo

/// Plain text from the HTML in quiz files.
enum HTMLText {
  /// Replaces each entity, named or numbered. An ampersand that starts none stays as it is.
  static func decodingEntities(_ text: String) -> String {
    var parts = text.unicodeScalars.split(separator: "&", omittingEmptySubsequences: false)[...]
    var result = String(parts.removeFirst())
    for part in parts {
      let name = part.prefix(40).prefix { $0 != ";" }
      if part[name.endIndex...].first == ";", let replacement = character(String(name)) {
        result += replacement + String(part[name.endIndex...].dropFirst())
      } else {
        result += "&" + String(part)
      }
    }
    return result
  }

  /// Drops the tags too. Those that break a line leave a space.
  static func stripped(_ html: String) -> String {
    let flat =
      html
      .replacing(/<\/?(?:p|br|div|li|tr|td|h\d)(?:\s[^<>]*)?\/?>/.ignoresCase(), with: " ")
      .replacing(/<sup>/.ignoresCase(), with: "^")
      .replacing(/<[\/!]?[A-Za-z-][^<>]*>/, with: "")
    return decodingEntities(flat).squeezed
  }

  /// Whether the text shows or plays something that plain text would lose.
  static func hasMedia(_ html: String) -> Bool {
    html.utf8.contains(UInt8(ascii: "<"))
      && html.contains(/<(?:img|audio|video|object|iframe)\s/.ignoresCase())
  }

  /// Decodes the entity with Gumbo inside an attribute, where HTML matches only whole entity names.
  private static func character(_ name: String) -> String? {
    guard name.utf8.first == UInt8(ascii: "#") ? name.utf8.count <= 9 : !name.isEmpty,
      name.utf8.dropFirst().allSatisfy({ $0.isLetter || $0.isDigit }), !name.hasPrefix("\"")
    else { return nil }
    let decoded = "<html a=\"&\(name);\">".withCString { html -> String? in
      guard let output = gumbo_parse(html) else { return nil }
      defer { withUnsafePointer(to: kGumboDefaultOptions) { gumbo_destroy_output($0, output) } }
      return gumbo_get_attribute(&output.pointee.root.pointee.v.element.attributes, "a")
        .map { String(cString: $0.pointee.value) }
    }
    // An unknown entity comes back unchanged, partly decoded, or as the replacement character.
    return decoded.flatMap { $0 == "\u{fffd}" || $0.utf8.count > 1 && $0.utf8.last == 59 ? nil : $0 }
  }
}
