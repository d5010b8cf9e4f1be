import Tallybook

/// The text before an XML file's first element. It is skipped, since it is not needed and Apple's DTDs are
/// often faulty.
enum XMLProlog {
  private static let longest = 1 << 20

  /// Reads up to the element `root`, and returns the text read, with the prolog reduced to its line endings.
  static func skip(in stream: TextStream, to root: String) throws -> [UInt8] {
    var text: [UInt8] = []
    while text.count <= longest, let block = try stream.next() {
      text += block
      guard text.first(where: { $0 > 32 }) ?? 60 == UInt8(ascii: "<") else { break }
      guard let (start, name) = try firstElement(in: text) else { continue }
      guard name.split(separator: ":").last?.lowercased() == root.lowercased() else {
        throw Refusal.invalid(
          "wrong_format", "This is another kind of XML: its root is \(name.quoted), not \(root.quoted).")
      }
      return text[..<start].map { $0 == 10 || $0 == 13 ? $0 : 32 } + text[start...]
    }
    guard text.contains(where: { $0 > 32 }) else { throw Refusal.emptyFile }
    throw Refusal.invalid(
      "wrong_format", "This is not XML that begins with <\(root)>, or it is cut short before that.")
  }

  private static func firstElement(in text: [UInt8]) throws -> (start: Int, name: String)? {
    var rest = text[...]
    while let start = rest.firstIndex(of: UInt8(ascii: "<")) {
      rest = rest[(start + 1)...]
      if rest.starts(with: "!ENTITY".utf8) {
        throw Refusal.invalid(
          "xml_entities",
          "The file declares XML entities. No export does, and they can be a bomb or read other files.")
      } else if rest.starts(with: "!--".utf8) {
        guard let end = rest.firstRange(of: Array("-->".utf8)) else { return nil }
        rest = rest[end.upperBound...]
      } else if rest.first?.isLetter == true {
        let name = rest.prefix { $0 > 32 && $0 != UInt8(ascii: ">") && $0 != UInt8(ascii: "/") }
        return name.endIndex < text.count ? (start, String(decoding: name, as: UTF8.self)) : nil
      }
    }
    return nil
  }
}
