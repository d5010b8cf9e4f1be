import Foundation
import Tallybook
import Testing

@testable import TallybookImport

@Suite struct QuizTests {
  private static let peak = QuestionRow(text: "Highest peak?", choices: ["Etna", "Teide"], correct: [1])

  @Test(arguments: [
    ("// Spain\n::Q1::Highest peak?{\n~Etna#Italy\n=Teide\n####A volcano}", peak),
    ("[html]<p>Highest&nbsp;<b>peak</b>?</p>{~%50%Etna ~%100%<i>Teide</i>}", peak),
    ("Ice floats.{T#Yes}", QuestionRow(text: "Ice floats.", choices: ["True", "False"], correct: [0])),
    ("Bees make {=honey =%50%wax} daily.", QuestionRow(text: "Bees make _____ daily.", accepted: ["honey"])),
    (
      #"Is a<b \{x\}?{=\= 2\\ ~\~3}"#,
      QuestionRow(text: "Is a<b {x}?", choices: [#"= 2\"#, "~3"], correct: [0])
    ),
    ("Legs of a crab?{#=10:0 =%50%10:2}", QuestionRow(text: "Legs of a crab?", accepted: ["10"])),
    ("Highest peak?{~Etna~=Teide}", peak), ("Highest peak?\n\n{\n~Etna\n\n=Teide\n\n}", peak),
    ("Tell a joke. {}", QuestionRow(text: "Tell a joke.")),
  ])
  func playableGIFT(file: String, question: QuestionRow) throws {
    #expect(try ImportFormat.gift.read(file) == [.question(question)])
  }

  @Test(arguments: [
    "Pair.{=a->1 =b->2}", "Pi?{#3.14:0.01}", "Pick.{#1..5}", "Both?{~%50%a ~%50%b ~c}", "$CATEGORY: top",
    #"What is <img src\="a.png">?{=a ~b}"#,
  ])
  func unplayableGIFT(file: String) throws {
    #expect(try ImportFormat.gift.read(file).map(\.isSkipped) == [true])
  }

  @Test func jsonIsNotGIFT() {
    #expect(ImportFormat.gift.refusal("{\n \"results\": []}")?.reason == "wrong_format")
  }

  @Test func giftNeedsNoBlankLines() throws {
    let file =
      "$CATEGORY: a\nA?{T}\nB\nor b?{\n=x ~y\n}\n$CATEGORY: b\n::c::C?{=x ~y\n\nD {=x}\ngoes on.\n::e::E?{F}"
    let rows = try ImportFormat.gift.rows(bytes: file.utf8)
    #expect(rows.compactMap(\.content.question?.text) == ["A?", "B or b?", "D _____ goes on.", "E?"])
    #expect(rows.filter(\.content.isUnreadable).map(\.line) == [8])
  }

  @Test func junkIsRefusedBeforeItFillsMemory() {
    #expect(ImportFormat.gift.refusal(String(repeating: "a\n", count: 20_000))?.reason == "question_too_long")
    #expect(
      ImportFormat.aiken.refusal(String(repeating: "a\n\n", count: 100_010))?.message.contains("100,000")
        == true)
  }

  @Test func choicesThatDependOnTheirPlaceKeepIt() {
    var random = SystemRandomNumberGenerator()
    let fixed = [["True", "False"], ["x", "y", "z", "Both A and B"]].map {
      QuestionRow(text: "?", choices: $0, correct: [0])
    }
    let last = QuestionRow(
      text: "?", choices: ["x", "y", "z", "All the above", "None of the above"], correct: [3, 4])
    for _ in 0..<20 {
      #expect(fixed.map { $0.shuffled(using: &random) } == fixed)
      #expect(last.shuffled(using: &random).correct == [3, 4])
    }
  }

  @Test func faultyGIFTKeepsItsLines() throws {
    let rows = try ImportFormat.gift.rows(bytes: "A?{T} B?{F}\n\n\nC?{~a ~b}\n\n\nD?{T}\n\nE?{=a ~".utf8)
    #expect(rows.filter(\.content.isUnreadable).map(\.line) == [1, 4, 9])
  }

  @Test(arguments: [
    "Highest peak?\nA. Etna\nB. Teide\nANSWER: B",
    "Highest\npeak?\r\na) Etna\r\n\r\nb) Teide\r\nAnswer:b\r\n",
  ])
  func aiken(file: String) throws { #expect(try ImportFormat.aiken.read(file) == [.question(Self.peak)]) }

  @Test func faultyAikenSpoilsOneQuestion() throws {
    let file =
      "One?\nA. x\nB. y\nTwo?\nA. x\nB. y\nANSWER: C\nA. A. Milne wrote?\nA. x\nB. y\nANSWER: A\n\nFour?\nA. x"
    let rows = try ImportFormat.aiken.rows(bytes: file.utf8)
    #expect(rows.filter(\.content.isUnreadable).map(\.line) == [1, 4, 13])
    #expect(rows[2].content.question?.text == "A. A. Milne wrote?")
  }

  @Test(arguments: [
    #"{"response_code":0,"results":[{"question":" Highest&#32;peak&quest;","correct_answer":"Teide","incorrect_answers":["Etna"]}]}"#,
    #"[{"question":"Highest%20peak%3F","correct_answer":"Teide","incorrect_answers":["Etna"]}]"#,
    #"{"type":"bXVsdGlwbGU=","question":"SGlnaGVzdCBwZWFrPw==","correct_answer":"VGVpZGU=","incorrect_answers":["RXRuYQ=="]}"#,
  ])
  func triviaInEachEncoding(file: String) throws {
    #expect(try ImportFormat.opentdb.read(file) == [.question(Self.peak)])
    #expect(ImportFormat.opentdb.refusal(String(file.dropLast(9)))?.reason == "truncated")
  }

  @Test func anErrorOfTheAPIIsNoEmptyQuiz() {
    #expect(ImportFormat.opentdb.refusal(#"{"response_code":5,"results":[]}"#)?.reason == "no_results")
  }

  @Test(.needsPublicData) func publicTrivia() throws {
    let questions = try ImportFormat.opentdb.read(public: "quiz/opentdb.json").compactMap(\.question)
    #expect(questions.count == 5250)
    #expect(questions.count { $0.choices == ["True", "False"] && $0.correct == [0] } == 449)
    #expect(questions.count { $0.choices.count == 4 } == 4467)
  }

  @Test(.needsPublicData) func publicGIFTHasTheItemsOfAnotherParser() throws {
    let names = try FileManager.default.contentsOfDirectory(atPath: PublicData.folder + "/quiz/gift")
    for name in names where name.hasSuffix(".gift") {
      let read = try ImportFormat.gift.read(public: "quiz/gift/" + name)
      let other = try JSON(
        parsing: String(decoding: PublicData.bytes("quiz/gift/\(name.dropLast(4))json"), as: UTF8.self))
      #expect(read.count == other.elements?.count, "\(name)")
      #expect(read.allSatisfy { !$0.isUnreadable }, "\(name)")
      for (content, item) in zip(read, other.elements ?? []) where item["type"] == "MC" && !content.isSkipped
      {
        #expect(content.question?.choices.count == item["choices"]?.elements?.count, "\(name)")
      }
    }
  }
}
