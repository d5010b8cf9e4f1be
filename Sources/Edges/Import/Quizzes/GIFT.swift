import Tallybook

/// Reads Moodle's GIFT: questions, each with its answers in braces.
enum GIFT {
  static func rows(in file: InputFile) throws -> CollectedRows {
    let rows = CollectedRows()
    var hasAnswers = false
    func take(_ block: Line) throws {
      let isCategory = block.text.trimmed.prefix(10).uppercased() == "$CATEGORY:"
      let text = GIFTText(block.text)
      hasAnswers = hasAnswers || isCategory || text.find("{") != nil
      try rows.append(
        FileRow(line: block.number) {
          isCategory ? .skipped("A category is no question.") : try question(text)
        })
    }
    try file.checkSize(file.size)
    if try LineReader(file).sample(3).map(\.text).joined().prefixMatch(of: /[\s\[]*\{\s*"/) != nil {
      throw Refusal.invalid("wrong_format", "This is JSON, not GIFT.")
    }
    var blocks = GIFTBlocks()
    try file.forEachLine { try blocks.take($0).forEach(take) }
    try blocks.finish().forEach(take)
    guard hasAnswers else {
      throw Refusal.invalid("wrong_format", "This is not GIFT: no question has its answers in braces.")
    }
    return rows
  }

  private static func question(_ block: GIFTText) throws -> FileRow.Content {
    var body = block.trimmed
    var title: GIFTText?
    if let rest = body.dropping("::"), let (name, question) = rest.cut(at: "::") {
      (title, body) = (name, question)
    }
    guard let (before, rest) = body.cut(at: "{") else {
      guard body.find("}") == nil else { throw RowError("A brace closes that never opened.") }
      return .skipped("A description is no question.")
    }
    guard let (inside, after) = rest.cut(at: "}") else {
      throw RowError("The brace before its answers never closes.")
    }
    guard inside.find("{") == nil, after.find("{") == nil, after.find("}") == nil else {
      throw RowError(
        "It has more than one pair of braces. Put a blank line between questions, and \\ before a brace in the text."
      )
    }
    let (format, opening) = before.withoutFormat
    // Answers within a sentence leave a blank in it.
    let isGapped =
      after.text.contains { !$0.isWhitespace && !".?!".contains($0) }
      || after.text.trimmed == "." && !opening.text.trimmed.hasSuffix("?")
        && !opening.text.trimmed.hasSuffix(">")
    let written = opening.text + (isGapped ? "_____" + after.text : "")
    guard !HTMLText.hasMedia(written) else {
      return .skipped("A question with a picture or sound can't be played.")
    }
    let text = [written, title?.text ?? ""].map { plain($0, format: format) }.first { !$0.isEmpty }
    guard let text else { throw RowError("It has no text.") }
    return try GIFTAnswers((inside.cut(at: "####")?.0 ?? inside).trimmed, format: format).content(
      asking: text)
  }

  /// Moodle's own format, the default, allows HTML too, but its `a<b` is no tag.
  static func plain(_ text: String, format: String?) -> String {
    if format == "plain" { return text.squeezed }
    let isHTML = format == "html" || text.contains("</") || text.lowercased().contains("<br")
    return isHTML ? HTMLText.stripped(text) : HTMLText.decodingEntities(text).squeezed
  }
}
