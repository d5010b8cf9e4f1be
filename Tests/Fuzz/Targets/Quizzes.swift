import Tallybook
import TallybookSimulation

@testable import TallybookImport

extension FuzzTarget {
  /// The formats of questions.
  static func quizzes() throws -> FuzzTarget {
    let gift = [
      "$CATEGORY: a/b\n\n// A remark\n::Title:: [html]<p>Two &amp; two\\: how many?</p>{\n=four#Yes ~%50%five ~six ####Sums}\n",
      "The sun is a star.{T#No#Yes}\n\nIt rises in the {=east =%100%East} each day.\n\nWhy?{}\n",
      "Half of nine?{#=4.5:0 =%50%4..5 ~#No}\n\nPair them.{=a -> b =c -> d}\n\n[plain]Which?{~%50%a ~%50%b}\n",
    ]
    let aiken = [
      "Which is a bird?\nA. A wren\n  or so\nB) A bat &amp; a bee\nANSWER: A\n\nMore?\nA. x\nB. y\nanswer: b.\n"
    ]
    let trivia = [
      #"{"response_code":0,"results":[{"type":"multiple","question":"Who&#039;s first?","correct_answer":"Ada","incorrect_answers":["Bob",3]}]}"#,
      #"[{"type":"Ym9vbGVhbg==","question":"T2s/","correct_answer":"VHJ1ZQ==","incorrect_answers":["RmFsc2U="]}]"#,
      #"{"question":"Is%20it%3F","correct_answer":true,"incorrect_answers":["a+b"]}"#,
    ]
    let sheets = [
      "Quiz\n,Question - max 120,Answer 1,Answer 2,Answer 3,Time limit (sec),Correct answer(s)\n1,Odd?,1,2,3,20,\"1,3\"\n",
      "question;correct;wrong 1\nPeak?;Teide;Etna\nIce floats.;true;\nBees make?;honey;\n",
    ]
    return try FuzzTarget(parsers: [
      Parser(.gift, gift), Parser(.aiken, aiken), Parser(.opentdb, trivia), Parser(.questions, sheets),
      .text("gift-escapes", ["a{b}~c=d#e:f\\n"]) { text in
        let marks = "~=#{}:\\".unicodeScalars
        let escaped = GIFTText(text.unicodeScalars.map { marks.contains($0) ? "\\\($0)" : "\($0)" }.joined())
        try ensure(escaped.text, is: text)
        try ensure(marks.allSatisfy { escaped.find(String($0)) == nil }, "An escaped mark keeps its meaning")
      },
    ])
  }
}
