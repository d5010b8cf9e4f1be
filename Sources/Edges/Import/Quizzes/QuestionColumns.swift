import Tallybook

/// The header of a spreadsheet of questions, in the words of Kahoot and of the tools like it.
struct QuestionColumns {
  static let roles = ["question", "correct", "seconds"] + (1...8).map { "choice\($0)" }

  let header: HeaderLine
  let question: Int
  let correct: Int
  let seconds: Int?
  let choices: [Int]
  /// Columns of wrong answers, beside which `correct` holds the right one's text.
  let wrong: [Int]

  /// Kahoot's template numbers the right answers, whatever their texts are.
  var isKahoot: Bool { header.cells[correct].folded.hasPrefix("correctanswers") && seconds != nil }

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
      "correctanswer correctanswers correctoption correctchoice correct rightanswer solution answer")
    guard let question = questions.first, let correct = answers.first, question != correct else { return nil }
    for (role, found) in [("question", questions), ("correct", answers)] where found.count > 1 {
      throw header.repetition(of: role, in: found)
    }
    (self.header, self.question, self.correct) = (header, question, correct)
    seconds = columns("seconds", "timelimit timeinseconds seconds time").first
    let chosen = Self.roles.dropFirst(3).flatMap { columns($0, "") }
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
