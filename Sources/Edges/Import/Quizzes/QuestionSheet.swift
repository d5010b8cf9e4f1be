import Tallybook

/// Reads `questions`: a spreadsheet with a question in each row.
struct QuestionSheet {
  /// How a row says which choices are right.
  private enum Reference: CaseIterable { case position, text }

  private let columns: QuestionColumns
  /// The kinds of reference that at least one row has used unambiguously.
  private var proven: Set<Reference> = []

  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows {
    var sheet = QuestionSheet(columns: try QuestionColumns(in: file, options: options))
    if sheet.columns.isKahoot {
      sheet.proven = [.position]
    } else {
      var proven: Set<Reference> = []
      try sheet.forEachRow(in: file) { cells, _ in
        let readings = sheet.readings(in: cells)
        if readings.count == 1 { proven.formUnion(readings.keys) }
      }
      sheet.proven = proven
    }
    let rows = CollectedRows()
    try sheet.forEachRow(in: file) { cells, line in
      try rows.append(FileRow(line: line) { .question(try sheet.question(in: cells)) })
    }
    let known = sheet.columns
    let unused = known.ignored
    if known.choices.isEmpty, known.wrong.isEmpty, unused.count >= 2, options.columns["choice1"] != "none",
      rows.rows.allSatisfy({ $0.content.looksLikePosition })
    {
      throw Refusal.invalid(
        "missing_column",
        "The answers look like the numbers or letters of choices, but no column is known to hold one. Name them, as "
          + "in --column choice1=\(unused[0] + 1) --column choice2=\(unused[1] + 1), or give "
          + "--column choice1=none.")
    }
    if !unused.isEmpty {
      let headings = unused.map { known.header.cells[$0].quoted }.joined(separator: ", ")
      file.note("Ignored columns: \(headings). To read one, give --column ROLE=HEADING.")
    }
    if options.shuffles, !known.choices.isEmpty {
      file.note("Choices are shuffled. To keep the order of the sheet, give --no-shuffle.")
    }
    return rows
  }

  /// Leaves out a template's rows that hold nothing but their number or time.
  private func forEachRow(in file: InputFile, _ visit: ([String], _ line: Int) throws -> Void) throws {
    let body = try columns.header.body(of: file)
    while let record = try body.next() {
      let padding = [String](repeating: "", count: max(0, columns.header.cells.count - record.cells.count))
      var cells = record.cells.map(\.squeezed) + padding
      if record.cells.indices.contains(columns.question) {
        // Only the question keeps its line breaks.
        let lines = record.cells[columns.question].split(whereSeparator: \.isNewline)
        cells[columns.question] = lines.map { String($0).squeezed }.filter { !$0.isEmpty }.joined(
          separator: "\n")
      }
      guard !record.isBlank || record.line.isComment && record.cells.count >= columns.header.cells.count,
        record.cells != columns.header.cells,
        ([columns.question] + columns.choices).contains(where: { !cells[$0].isEmpty })
      else { continue }
      try visit(cells, record.line.number)
    }
  }

  private func question(in cells: [String]) throws -> QuestionRow {
    guard cells.dropFirst(columns.header.cells.count).allSatisfy(\.isEmpty) else {
      throw RowError("It has \(cells.count) cells, and the header has \(columns.header.cells.count).")
    }
    let answer = cells[columns.correct]
    var question = QuestionRow(
      text: cells[columns.question], seconds: try seconds(in: cells), points: try points(in: cells))
    guard !question.text.isEmpty else { throw RowError("It has no text.") }
    guard !answer.isEmpty else { throw RowError("It names no right answer.") }
    let filled = columns.choices.filter { !cells[$0].isEmpty }
    let wrong = columns.wrong.map { cells[$0] }.filter { !$0.isEmpty }
    if !filled.isEmpty {
      guard filled.count >= 2 else { throw RowError("It has only one choice.") }
      guard wrong.isEmpty else {
        throw RowError("It has both choices and wrong answers. Use one kind of column.")
      }
      let right = try rightColumns(in: cells)
      question.choices = filled.map { cells[$0] }
      question.correct = filled.indices.filter { right.contains(filled[$0]) }
    } else if !wrong.isEmpty {
      guard !wrong.contains(answer) else { throw RowError("Its right answer is also among the wrong ones.") }
      (question.choices, question.correct) = ([answer] + wrong, [0])
    } else if let verdict = ["true", "false"].firstIndex(of: answer.lowercased()) {
      (question.choices, question.correct) = (["True", "False"], [verdict])
    } else if columns.isKahoot {
      throw RowError("It has no choices.")
    } else {
      question.accepted = answer.split(separator: "|").map(\.trimmed).filter { !$0.isEmpty }
      guard !question.accepted.isEmpty else { throw RowError("It names no right answer.") }
    }
    return question
  }

  private func seconds(in cells: [String]) throws -> Int? {
    guard let cell = columns.seconds.map({ cells[$0] }), !MeasureColumn.isAbsent(cell) else { return nil }
    guard let number = WrittenNumber(cell),
      number.suffix.isEmpty || HealthMetric.exercise.factor(of: number.suffix) == 1 / 60,
      let seconds = try number.whole(cell, named: "time limit")
    else { throw RowError("Its time limit, \(cell.quoted), is not a whole number of seconds.") }
    return seconds
  }

  private func points(in cells: [String]) throws -> Int? {
    guard let cell = columns.points.map({ cells[$0] }), !MeasureColumn.isAbsent(cell) else { return nil }
    guard let number = WrittenNumber(cell), number.suffix.isEmpty,
      let points = try number.whole(cell, named: "number of points")
    else { throw RowError("Its points, \(cell.quoted), are not a whole number.") }
    return points
  }

  private func rightColumns(in cells: [String]) throws -> Set<Int> {
    let readings = readings(in: cells)
    let answer = cells[columns.correct].quoted
    guard let any = readings.values.first else {
      throw RowError("Its answer, \(answer), is none of its choices.")
    }
    if Set(readings.values).count == 1 { return any }
    guard proven.count == 1, let settled = proven.first.flatMap({ readings[$0] }) else {
      throw RowError(
        "Its answer, \(answer), could be the text of one choice or the position of another. "
          + "Write the position as a \(cells[columns.correct].isDigits ? "letter" : "number").")
    }
    return settled
  }

  /// The columns of the right choices, for each reading of the answer (text or position) that matches a
  /// choice.
  private func readings(in cells: [String]) -> [Reference: Set<Int>] {
    let answer = cells[columns.correct].lowercased()
    let exact = columns.choices.filter { !answer.isEmpty && cells[$0] == cells[columns.correct] }
    let byText =
      exact.isEmpty ? columns.choices.filter { !answer.isEmpty && cells[$0].lowercased() == answer } : exact
    // A spreadsheet may turn `1,3` into `1.3`, and `2` into `2.00`.
    let bare = ["answer", "option", "choice"].reduce(answer[...]) { $0.trimmingPrefix($1) }
    var labels = bare.split { ",;.)& ".contains($0) }
    if labels.count == 2, Int(labels[1]) == 0 { labels.removeLast() }
    let byPosition = labels.map { label -> Int? in
      let letter = label.utf8.count == 1 ? label.utf8.first.flatMap { $0.isLetter ? Int($0) - 96 : nil } : nil
      guard let position = Int(label) ?? letter, position > 0, position <= columns.choices.count else {
        return nil
      }
      return cells[columns.choices[position - 1]].isEmpty ? nil : columns.choices[position - 1]
    }
    let positions = byPosition.contains(nil) ? [] : Set(byPosition.compactMap(\.self))
    return [Reference.text: Set(byText), .position: positions].filter { !$0.value.isEmpty }
  }
}

extension WrittenNumber {
  /// The number as an integer, or nil if it has a fraction. Throws for `2.000`, which could be 2 or 2000.
  fileprivate func whole(_ cell: String, named name: String) throws -> Int? {
    guard doubt == nil else {
      throw RowError("Its \(name), \(cell.quoted), could have decimals or thousands. Write only digits.")
    }
    return value(provenMark ?? .point).flatMap { Int(exactly: $0) }
  }
}

extension FileRow.Content {
  fileprivate var looksLikePosition: Bool {
    guard case .question(let question) = self else { return true }
    return question.accepted.first?.wholeMatch(of: /[1-8a-hA-H](?:[,; ]+[1-8a-hA-H])*/) != nil
  }
}
