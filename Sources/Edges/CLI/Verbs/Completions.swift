import Foundation
import Tallybook

extension Verb {
  static let completions = Verb(
    name: "completions", usage: "bash | zsh | fish", operands: 1...Int.max,
    summary: "Print a script with which a shell completes verbs, names and options."
  ) { call, workspace in
    // This is how the scripts call back.
    if call.operands[0] == CompletionScript.callback {
      let words = Array(call.operands.dropFirst())
      try workspace.output.lines(Suggestions(catalog: workspace.catalog).completing(words))
      return .done
    }
    let shell = try call.action(among: CompletionScript.allCases.map(\.rawValue), of: "completions")
    guard call.operands.count == 1, let script = CompletionScript(rawValue: shell) else {
      throw UsageError("Usage: tally completions bash | zsh | fish")
    }
    try workspace.output.line(script.text(for: ProcessInfo.processInfo.processName))
    return .done
  }
}
