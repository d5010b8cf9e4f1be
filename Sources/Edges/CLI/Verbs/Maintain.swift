import Tallybook

extension Verb {
  static let status = Verb(
    name: "status", summary: "Show the state of the log, the projections and the backups, and any problems.",
    options: [.json]
  ) { call, workspace in
    // Show the status even if the views cannot be brought up to date, since the operator needs it most then.
    var exit = ExitStatus.done
    let store = try workspace.storeAsItIs()
    do { _ = try workspace.readyStore() } catch {
      Terminal.complain(error)
      exit = .storeFailed
    }
    try workspace.output.show(waiting { try await store.admin.status() }.json, for: call)
    return exit
  }

  static let rebuild = Verb(
    name: "rebuild", usage: "[PROJECTION…]", operands: 0...Int.max,
    summary: "Rebuild projections from the start of the log. Other processes can keep reading and writing.",
    choices: \.projectionNames
  ) { call, workspace in
    let store = try workspace.store()
    try UsageError.blaming {
      try waiting(showing: "Rebuilding") { try await store.admin.rebuild(call.operands, progress: $0) }
    }
    let what = call.operands.isEmpty ? "all projections" : call.operands.joined(separator: ", ")
    Terminal.say("Rebuilt \(what) from \(try store.position) events.")
    return .done
  }
}
