import Tallybook

/// The columns of a spreadsheet of questions, with the headings of Kahoot and similar tools.
///
/// The control room's `importing.js` must read a sheet in the same way. Both are tested with
/// `question_sheets.json`.
struct QuestionColumns {
  private static let choiceRoles = (1...8).map { "choice\($0)" }
  static let roles = ["question", "correct", "seconds", "points"] + choiceRoles

  let header: HeaderLine
  let question: Int
  let correct: Int
  let seconds: Int?
  let points: Int?
  let choices: [Int]
  /// The columns of wrong answers. With these, `correct` holds the text of the right answer.
  let wrong: [Int]

  /// Kahoot's template numbers the right answers, whatever their texts are.
  var isKahoot: Bool { header.cells[correct].folded.hasPrefix("correctanswers") && seconds != nil }

  /// The columns that have a heading but no role.
  var ignored: [Int] {
    let used = [question, correct, seconds, points] + choices + wrong
    return header.cells.indices.filter { !used.contains($0) && !header.cells[$0].folded.isEmpty }
  }

  init(in file: InputFile, options: ImportOptions) throws {
    for header in try HeaderLine.candidates(in: file) {
      if let columns = try Self(header, options: options) {
        self = columns
        return
      }
    }
    throw Refusal.invalid(
      "wrong_format",
      "No line at the top names the columns 'question' and 'correct'. If they have other headings, give each, "
        + "as in --column question=Frage --column correct=Richtig --column choice1=Eins --column choice2=Zwei."
    )
  }

  private init?(_ header: HeaderLine, options: ImportOptions) throws {
    // Kahoot explains each column after a dash, as in `Answer 1 - max 75 characters`.
    let names = header.cells.map { cell in
      String(
        cell.plain.replacing("#", with: "number").prefix { !"(–[".contains($0) }.split(separator: " - ").first
          ?? ""
      )
      .folded
    }
    func columns(_ role: String, _ headings: String) -> [Int] {
      if let chosen = options.columns[role] {
        let named = names.indices.filter { [names[$0], header.cells[$0].folded].contains(chosen.folded) }
        return named.isEmpty ? names.indices.filter { "\($0 + 1)" == chosen } : named
      }
      return headings.words.lazy.map { heading in names.indices.filter { names[$0] == heading } }
        .first { !$0.isEmpty } ?? []
    }
    let questions = columns("question", "questiontext question questions prompt text")
    let answers = columns(
      "correct",
      "correctanswer correctanswers correctoption correctchoice correct rightanswer rightanswers right solution answer"
    )
    guard let question = questions.first, let correct = answers.first, question != correct else { return nil }
    for (role, found) in [("question", questions), ("correct", answers)] where found.count > 1 {
      throw header.repetition(of: role, in: found)
    }
    (self.header, self.question, self.correct) = (header, question, correct)
    seconds = columns("seconds", "timelimit timelimitinseconds timeinseconds seconds time timer").first
    points = columns("points", "points point pointspossible").first
    if let heading = seconds.map({ header.cells[$0] }),
      heading.lowercased().contains(/[(\[] *(?:ms|milli|min)/)
    {
      throw Refusal.invalid(
        "unknown_unit",
        "The column \(heading.quoted) must give seconds. Convert it, or give --column seconds=none.")
    }
    let chosen = Self.choiceRoles.flatMap { columns($0, "") }
    let found = names.indices.compactMap { index in
      names[index].wholeMatch(of: /(?:answer|option|choice|answeroption|alternative)(\d{1,2}|[a-h])|([a-h])/)
        .map { (index: index, label: $0.1 ?? $0.2 ?? "") }
    }
    choices =
      chosen.isEmpty
      ? found.sorted { ($0.label.count, $0.label) < ($1.label.count, $1.label) }.map(\.index) : chosen
    wrong = names.indices.filter {
      ["incorrect", "wrong", "distractor"].contains(where: names[$0].hasPrefix)
    }
  }
}
