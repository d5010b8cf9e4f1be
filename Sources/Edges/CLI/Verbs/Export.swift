import Tallybook
import TallybookImport

extension Verb {
  static let export = Verb(
    name: "export", isOffered: \.hasUsers, usage: "--user ID|@NAME",
    summary: "Print all of a user's data, as JSON.",
    options: [
      Option("user", "ID|@NAME", "The user."),
      Option("format", "FORMAT", "json, the default, or open-pomodoro for a history of their pomodoros."),
    ]
  ) { call, workspace in
    guard let word = try call.value("user") else { throw UsageError("Option --user is missing.") }
    let format = try call.value("format") ?? "json"
    guard ["json", "open-pomodoro"].contains(format) else {
      throw UsageError("Option --format must be json or open-pomodoro, not \(format.quoted).")
    }
    let store = try workspace.readyStore()
    let user = try workspace.user(word)
    if format == "json" {
      // Only the job uses `output` until the job ends.
      nonisolated(unsafe) let output = workspace.output
      try waiting { try await store.admin.export(user, line: { try output.line($0) }) }
    } else {
      try store.read(as: Envelope(.operator)) { _ = try $0.existing(user) }
      try store.catalog.require(.focus)
      try store.exportOpenPomodoro(of: user, line: workspace.output.line)
    }
    return .done
  }
}
