import Tallybook

extension Verb {
  static let query = Verb(
    name: "query", usage: "NAME [--FIELD VALUE…]", operands: 1...1,
    summary: "Answer one query, as a table or a chart.",
    options: [
      Option("json", "Print the result as JSON."), Option("csv", "Print the result's items as CSV."),
      Option("table", "Print tables instead of charts."),
      Option("watch", "Print the result again whenever it changes."), .asOf, .dot,
    ],
    message: { name, catalog in try UsageError.blaming { try catalog.query(named: name) } },
    choices: { Array($0.queries.keys) },
    run: { call, workspace in
      for rivals in [["json", "csv", "table", "dot"], ["watch", "as-of"], ["watch", "dot"]] {
        let given = rivals.filter(call.has)
        guard given.count < 2 else { throw UsageError("Give --\(given[0]) or --\(given[1]), not both.") }
      }
      if call.has("dot") { return try workspace.drawFriendGraph(for: call) }
      let store = try workspace.readyStore()
      let perform = try workspace.past(for: call)?.perform ?? store.perform
      let request = try call.request("query", in: workspace)
      func answer() throws -> JSON { try perform([request])[0].get().resultJSON() }

      if call.has("watch") {
        try workspace.output.watch(store.locks.notifier, isPicture: !call.has("json")) {
          try call.layOut(answer(), in: workspace)
        }
      }
      let result = try answer()
      try workspace.output.lines(call.layOut(result, in: workspace))
      if call.has("csv"), let next = result["next"]?.string { Terminal.say("There is more: --after \(next)") }
      return .done
    })
}

extension Call {
  fileprivate func layOut(_ result: JSON, in workspace: Workspace) throws -> [String] {
    if has("json") { return [result.description] }
    if has("csv") { return result.csv(message?.resultType?.schema) }
    let readable = try workspace.readable(result, of: self)
    return has("table") ? readable.text : readable.illustrated
  }
}
