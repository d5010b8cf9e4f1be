import Tallybook

extension Option {
  static let dot = Option("dot", "For friend-graph: print the whole graph for Graphviz.")
}

extension Workspace {
  /// Streams the graph as it stands at one position. Ids and usernames hold nothing that DOT must escape.
  func drawFriendGraph(for call: Call) throws -> ExitStatus {
    guard call.message?.type == FriendGraphQuery.self else {
      throw UsageError("Only friend-graph takes --dot.")
    }
    if let other = ["json", "csv", "as-of", "watch", "limit"].first(where: call.has) {
      throw UsageError("Give --dot or --\(other), not both.")
    }
    let store = try readyStore()
    let request = try call.request("query", in: self)
    // The query decides whether this caller may see the graph.
    _ = try store.perform([request])[0].get()
    try store.read(as: request.envelope) { context in
      try output.line("graph friends {")
      try context.accounts.visitAll { try output.line(#"  "\#($0.user)" [label="\#($0.username)"];"#) }
      try context.friends.visitFriendships { try output.line(#"  "\#($0)" -- "\#($1)";"#) }
      try output.line("}")
    }
    return .done
  }
}
