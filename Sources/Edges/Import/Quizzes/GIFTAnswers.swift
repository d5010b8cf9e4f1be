import Tallybook

/// The text between the braces of a GIFT question, which also determines the question's kind.
struct GIFTAnswers {
  private struct Answer {
    var text: String
    /// The share of the points, in percent.
    var weight: Double
  }

  private let source: GIFTText
  private let format: String?

  init(_ source: GIFTText, format: String?) { (self.source, self.format) = (source, format) }

  /// Tries the kinds in the order in which Moodle does.
  func content(asking text: String) throws -> FileRow.Content {
    if source.text.trimmed.isEmpty { return .question(QuestionRow(text: text)) }
    if let numbers = source.dropping("#") { return try numerical(numbers, text: text) }
    if source.find("~") != nil { return try choices(text: text) }
    if source.find("=") != nil, source.find("->") != nil {
      return .skipped("A matching question can't be played.")
    }
    let verdict = (source.cut(at: "#")?.0 ?? source).text.trimmed.uppercased()
    if ["T", "TRUE", "F", "FALSE"].contains(verdict) {
      return .question(
        QuestionRow(text: text, choices: ["True", "False"], correct: [verdict.hasPrefix("T") ? 0 : 1]))
    }
    let accepted = answers(in: source, marks: "=").filter { $0.weight >= 100 }.map(\.text)
    guard !accepted.isEmpty else { throw RowError("No answer earns the full points.") }
    guard !accepted.contains(where: { $0.contains("*") }) else {
      return .skipped("An answer with a wildcard can't be played.")
    }
    return .question(QuestionRow(text: text, accepted: accepted))
  }

  private func choices(text: String) throws -> FileRow.Content {
    let answers = answers(in: source, marks: "=~")
    guard answers.allSatisfy({ !$0.text.isEmpty }) else {
      guard HTMLText.hasMedia(source.text) else { throw RowError("One of its choices is empty.") }
      return .skipped("A question with a picture or sound can't be played.")
    }
    guard answers.count >= 2 else { throw RowError("It has only one choice.") }
    let correct = answers.indices.filter { answers[$0].weight >= 100 }
    guard correct.isEmpty else {
      return .question(QuestionRow(text: text, choices: answers.map(\.text), correct: correct))
    }
    guard answers.contains(where: { $0.weight > 0 }) else {
      throw RowError("None of its choices is marked as right.")
    }
    return .skipped("A question that needs several choices at once can't be played.")
  }

  /// An answer is compared as text, so only exact numbers can be played.
  private func numerical(_ numbers: GIFTText, text: String) throws -> FileRow.Content {
    let right = answers(in: numbers.cut(at: "~")?.0 ?? numbers, marks: "=").filter { $0.weight >= 100 }
    guard !right.isEmpty else { throw RowError("No answer earns the full points.") }
    var accepted: [String] = []
    for answer in right {
      let isRange = answer.text.contains("..")
      let parts = answer.text.split(separator: isRange ? ".." : ":").map(\.trimmed)
      let values = try parts.map { try Double(field: $0, "answer") }
      guard (1...2).contains(values.count) else { throw RowError("\(answer.text.quoted) is not a number.") }
      guard values.count == 1 || values[1] == (isRange ? values[0] : 0) else {
        return .skipped("A numerical question with a tolerance can't be played.")
      }
      accepted.append(parts[0])
    }
    return .question(QuestionRow(text: text, accepted: accepted))
  }

  private func answers(in source: GIFTText, marks: String) -> [Answer] {
    let parts = source.split(before: marks).filter { !$0.text.trimmed.isEmpty }
    // In `~=`, the second mark is the one that counts.
    let meant = parts.indices.filter { index in
      parts[index].dropping("~")?.text.trimmed != "" || parts.dropFirst(index + 1).first?.dropping("=") == nil
    }
    return meant.map { parts[$0] }.map { part in
      let wrong = part.dropping("~")
      var rest = (wrong ?? part.dropping("=") ?? part).trimmed
      var weight = wrong == nil && (marks == "=" || part.dropping("=") != nil) ? 100.0 : 0
      if let (percent, after) = rest.dropping("%")?.cut(at: "%"),
        let value = try? Double(field: percent.text, "")
      {
        (weight, rest) = (value, after)
      }
      let (own, answer) = (rest.cut(at: "#")?.0 ?? rest).withoutFormat
      return Answer(text: GIFT.plain(answer.text, format: own ?? format), weight: weight)
    }
  }
}
