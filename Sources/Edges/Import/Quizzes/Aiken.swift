import Tallybook

/// Reads Aiken: a question, choices after `A.` or `A)`, and a line `ANSWER: A`.
enum Aiken {
  private struct Draft {
    var line: Int
    var text: [String] = []
    var choices: [(letter: Character, text: String)] = []
  }

  static func rows(in file: InputFile) throws -> CollectedRows {
    let rows = CollectedRows()
    var open: Draft?
    var hasAnswers = false
    var followsBlank = false
    func abandon() throws {
      guard let draft = open else { return }
      let content: FileRow.Content =
        draft.choices.isEmpty
        ? .skipped("Text without choices is no question.") : .unreadable("It has no line 'ANSWER:'.")
      try rows.append(FileRow(line: draft.line, content: content))
      open = nil
    }
    try file.forEachLine { line in
      let text = line.text.trimmed
      defer { followsBlank = text.isEmpty }
      if text.isEmpty { return }
      if let start = open?.line, line.number - start > 1000 { try abandon() }
      if let letters = answer(in: text) {
        let draft = open ?? Draft(line: line.number)
        try rows.append(FileRow(line: draft.line) { try question(draft, answer: letters) })
        (open, hasAnswers) = (nil, true)
      } else if let choice = choice(in: text), let isFirst = open?.choices.isEmpty,
        !isFirst || choice.letter == "A"
      {
        open?.choices.append(choice)
      } else if let last = open?.choices.indices.last, !followsBlank, line.text.first?.isWhitespace == true {
        open?.choices[last].text += " " + text
      } else {
        if followsBlank || open?.choices.isEmpty == false { try abandon() }
        open = open ?? Draft(line: line.number)
        open?.text.append(text)
      }
    }
    if let last = open, last.choices.isEmpty, hasAnswers {
      try rows.append(
        FileRow(line: last.line, content: .unreadable("It has no choices. Is the file cut short?")))
    } else {
      try abandon()
    }
    guard hasAnswers else {
      throw Refusal.invalid("wrong_format", "This is not Aiken: no line starts with 'ANSWER:'.")
    }
    return rows
  }

  private static func answer(in text: String) -> String? {
    let parts = text.plain.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
    return parts.count == 2 && parts[0].trimmed.uppercased() == "ANSWER" ? parts[1].trimmed.uppercased() : nil
  }

  private static func choice(in text: String) -> (letter: Character, text: String)? {
    let start = Array(text.prefix(3))
    guard start.count >= 2, start[0].asciiValue?.isLetter == true, start[1] == ")" || start[1] == ".",
      start[1] == ")" || start.count == 2 || start[2].isWhitespace || start[0].isUppercase
    else { return nil }
    return (Character(start[0].uppercased()), text.dropFirst(2).trimmed)
  }

  private static func question(_ draft: Draft, answer: String) throws -> FileRow.Content {
    guard !draft.text.isEmpty, draft.choices.count >= 2 else {
      throw RowError("It needs a text and two choices.")
    }
    let letters = draft.choices.map(\.letter)
    guard Set(letters).count == letters.count else {
      throw RowError("Two of its choices have the same letter.")
    }
    let named = answer.filter { $0 != "." && $0 != ")" }
    guard named.count == 1, let correct = letters.firstIndex(of: Character(named)) else {
      throw RowError("Its answer, \(answer.quoted), is none of its choices.")
    }
    let plain = { (text: String) in HTMLText.decodingEntities(text).squeezed }
    return .question(
      QuestionRow(
        text: plain(draft.text.joined(separator: " ")), choices: draft.choices.map { plain($0.text) },
        correct: [correct]))
  }
}
