import Foundation
import Tallybook

/// Reads answers of the Open Trivia Database's API, in any of its encodings, or a bare list of their questions.
enum OpenTriviaDB {
  static func rows(in file: InputFile) throws -> CollectedRows {
    let rows = CollectedRows()
    var isTrivia = false
    func take(_ item: JSON, line: Int) throws {
      isTrivia = isTrivia || item[loosely: "correct_answer"] != nil
      try rows.append(FileRow(line: line) { try question(item) })
    }
    try JSONFile(file).forEach(in: "results", record: take) { document, line in
      if let code = document[loosely: "response_code"]?.spelling, Double(code) != 0 {
        throw Refusal.invalid(
          "no_results", "This is the API's error \(code.quoted), which holds no questions.")
      }
      if document[loosely: "question"] != nil { try take(document, line: line) }
      isTrivia = isTrivia || rows.rows.isEmpty && document[loosely: "results"] == []
    }
    guard isTrivia else {
      throw Refusal.invalid(
        "wrong_format", "This is not Open Trivia DB: no 'results' have a 'correct_answer'.")
    }
    return rows
  }

  private static func question(_ item: JSON) throws -> FileRow.Content {
    let decode = decoder(for: item)
    func text(_ value: JSON?, _ name: String) throws -> String {
      guard let text = value?.spelling.flatMap(decode)?.squeezed, !text.isEmpty else {
        throw RowError("Its \(name) is missing or unreadable.")
      }
      return text
    }
    let question = try text(item[loosely: "question"], "question")
    let right = try text(item[loosely: "correct_answer"], "correct_answer")
    let wrong = try (item[loosely: "incorrect_answers"]?.elements ?? []).map {
      try text($0, "incorrect answer")
    }
    guard !wrong.isEmpty else { throw RowError("It has no incorrect_answers.") }
    guard !wrong.contains(right) else { throw RowError("Its right answer is also among the wrong ones.") }
    // Alphabetical order is stable across imports, and does not reveal the right answer.
    let isBoolean = Set((wrong + [right]).map { $0.lowercased() }) == ["true", "false"]
    let sorted = (wrong + [right]).sorted { ($0.lowercased(), $0) < ($1.lowercased(), $1) }
    let choices = isBoolean ? sorted.reversed() : sorted
    return .question(
      QuestionRow(text: question, choices: choices, correct: choices.indices.filter { choices[$0] == right }))
  }

  /// Detects the API's `encode` parameter: base64 changes the `type` field, and URL encoding removes spaces.
  private static func decoder(for item: JSON) -> (String) -> String? {
    let base64 = { (text: String) in Data(base64Encoded: text).flatMap { String(data: $0, encoding: .utf8) } }
    if ["multiple", "boolean"].contains(item[loosely: "type"]?.string.flatMap(base64)) { return base64 }
    let question = item[loosely: "question"]?.string ?? ""
    if !question.contains(" "), question.contains("%20") { return \.removingPercentEncoding }
    if !question.contains(" "), question.split(separator: "+").count > 2 {
      return { $0.replacing("+", with: " ").removingPercentEncoding }
    }
    return HTMLText.decodingEntities
  }
}
