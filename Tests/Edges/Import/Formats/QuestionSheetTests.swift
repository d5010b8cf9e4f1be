import Foundation
import Tallybook
import TallybookTestSupport
import Testing

@testable import TallybookImport

@Suite struct QuestionSheetTests {
  /// A sheet that the control room's importer is tested with too. A nil question is an unreadable row.
  private struct SharedSheet: Decodable {
    struct Question: Decodable {
      let text: String
      let choices, accepted: [String]?
      let correct: [Int]?
      let seconds, points: Int?

      var row: QuestionRow {
        QuestionRow(
          text: text, choices: choices ?? [], correct: correct ?? [], accepted: accepted ?? [],
          seconds: seconds,
          points: points)
      }
    }

    let name, sheet: String
    let questions: [Question?]
    let ignored: [String]
  }

  @Test func sheetsAreReadAsInTheControlRoom() throws {
    let file = URL(filePath: Folder.repository.path + "/Tests/Edges/Server/question_sheets.json")
    for shared in try JSONDecoder().decode([SharedSheet].self, from: Data(contentsOf: file)) {
      let expected = shared.questions.map { $0?.row }
      #expect(try ImportFormat.questions.read(shared.sheet).map(\.question) == expected, "\(shared.name)")
      let note = try ImportFormat.questions.notes(shared.sheet).first { $0.hasPrefix("Ignored") } ?? ""
      #expect(note.matches(of: /'(.*?)'/).map { String($0.1) } == shared.ignored, "\(shared.name)")
    }
  }

  @Test func aTimeLimitInAnotherUnitIsRefused() {
    let refusal = ImportFormat.questions.refusal("Question,Answer,Time (min)\nBees make?,honey,2")
    #expect(refusal?.message.contains("'Time (min)' must give seconds") == true)
  }

  @Test func kahootsTemplate() throws {
    let file = """
      ,Quiz template,,,,,,
      ,"Add questions, at least two answer alternatives, time limit and choose correct answers",,,,,,
      ,Question - max 120 characters,Answer 1 - max 75 characters,Answer 2 - max 75 characters,Answer 3 - max 75 characters,Answer 4 - max 75 characters,"Time limit (sec) – 5, 10, 20",Correct answer(s) - choose at least one
      1,1 + 1?,4,3,2,1,20,3
      2,Odd?,1,,2,5,,"1,4"
      3,Lost?,a,b,,,10,3
      4,,,,,,,
      """
    #expect(
      try ImportFormat.questions.read(file) == [
        .question(QuestionRow(text: "1 + 1?", choices: ["4", "3", "2", "1"], correct: [2], seconds: 20)),
        .question(QuestionRow(text: "Odd?", choices: ["1", "2", "5"], correct: [0, 2])),
        .unreadable("Its answer, '3', is none of its choices."),
      ])
  }

  @Test(arguments: [
    "Question;A;B;Answer\nPeak?;Teide;Etna;a", "correct,option_2,option_1,question\nteide,Etna,Teide,Peak?",
    "question,a,b,correct（one）,seconds\nPeak?,Teide,Etna,1.00,n/a",
    "Question #,Question Text,Correct Answer,Incorrect Answer 1\n1,Peak?,Teide,Etna",
  ])
  func otherSheets(file: String) throws {
    let question = QuestionRow(text: "Peak?", choices: ["Teide", "Etna"], correct: [0])
    #expect(try ImportFormat.questions.read(file) == [.question(question)])
  }

  @Test func otherRowsSettleWhetherANumberIsAPosition() throws {
    let file = "question,a,b,correct\n1 + 1?,2,1,2\n"
    #expect(try ImportFormat.questions.read(file).map(\.isUnreadable) == [true])
    #expect(try ImportFormat.questions.read(file + "Peak?,Teide,Etna,Teide")[0].question?.correct == [0])
    #expect(try ImportFormat.questions.read(file + "Peak?,Teide,Etna,1")[0].question?.correct == [1])
  }

  @Test func withoutChoicesTheAnswerIsTyped() throws {
    let read = try ImportFormat.questions.read("question,answer\nBees make?,honey\nIce sinks.,FALSE")
    #expect(read.map(\.question?.accepted) == [["honey"], []])
    #expect(read.last?.question?.correct == [1])
  }

  @Test func choicesUnderUnknownHeadingsAreADoubt() throws {
    let file = "question,Eins,Zwei,correct\nPeak?,Etna,Teide,2"
    #expect(ImportFormat.questions.refusal(file)?.message.contains("choice1=2 --column choice2=3") == true)
    let read = try ImportFormat.questions.read(file) { $0.columns = ["choice1": "2", "choice2": "zwei"] }
    #expect(read == [.question(QuestionRow(text: "Peak?", choices: ["Etna", "Teide"], correct: [1]))])
  }
}
