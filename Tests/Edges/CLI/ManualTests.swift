import Foundation
import Tallybook
import TallybookTesting
import Testing

private let manual = "Sources/Tallybook/Tallybook.docc"
private let pages =
  ["README.md"] + Folder.repository[manual].entries.filter { $0.hasSuffix(".md") }.map { "\(manual)/\($0)" }

private struct Example {
  var command: String
  var output: [String] = []

  var isUnfinished: Bool {
    command.hasSuffix("\\") || (command.contains("<<'END'") && !command.contains("\nEND"))
  }

  static func all(in page: String) -> [Example] {
    var examples: [Example] = []
    for block in page.components(separatedBy: "```console\n").dropFirst() {
      for line in block.components(separatedBy: "\n").prefix(while: { $0 != "```" }) {
        if examples.last?.isUnfinished == true {
          examples[examples.count - 1].command += "\n" + line
        } else if line.hasPrefix("$ ") {
          examples.append(Example(command: String(line.dropFirst(2))))
        } else {
          examples[examples.count - 1].output.append(line)
        }
      }
    }
    return examples
  }

  func matches(_ printed: String) -> Bool {
    func tidy(_ text: String) -> String {
      text.replacingOccurrences(of: " +(\n|$)", with: "$1", options: .regularExpression).trimmingCharacters(
        in: .newlines)
    }
    let pattern = tidy(output.joined(separator: "\n")).components(separatedBy: "…")
      .map(NSRegularExpression.escapedPattern).joined(separator: ".*")
    return ("^" + tidy(printed)).range(of: "(?s)\\A\\^\(pattern)\\z", options: .regularExpression) != nil
  }
}

@Test(arguments: pages)
func manualExamplesPrintWhatTheyShow(page: String) throws {
  if page.hasSuffix("/Nodes.md"), TestDatabase.running == nil {
    try Test.cancel("It needs Tools/with-postgres.")
  }
  let shell = try Shell()
  for example in Example.all(in: try #require(Folder.repository.text(of: page))) {
    let printed = try shell.script("exec 2>&1\n" + example.command).output
    #expect(example.matches(printed), "\(page): $ \(example.command)\n\(printed)")
  }
}
