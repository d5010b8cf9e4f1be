import Tallybook

extension Verb {
  static let log = Verb(
    name: "log", summary: "List events. Secrets are never shown.",
    options: [
      Option("from", "POSITION", "Start at this position."),
      Option("to", "POSITION", "End at this position."),
      Option("type", "TYPE", "Only events of this type. Repeat it for several."),
      Option("user", "ID|@NAME", "Only events that this user sent, or that name them."),
      Option("follow", "Go on listing events as they are written."),
      Option("json", "Print a line of JSON for each."),
    ]
  ) { call, workspace in
    var next = try call.integer("from", in: 0...Int.max) ?? 1
    let last = try call.integer("to", in: 0...Int.max) ?? .max
    guard next <= last || !call.has("from") else { throw UsageError("Option --from lies after --to.") }
    let store = try workspace.store()
    let filter = EventFilter(
      types: Set(call.values("type")), user: try call.value("user").map(workspace.user))
    let known = try store.history.eventTypes()
    if let unknown = filter.types.subtracting(known).min() {
      throw UsageError(
        "There is no type of event \(unknown.quoted).\(unknown.suggestion(among: Array(known)))")
    }

    let listener = call.has("follow") ? store.locks.bell.listen() : nil
    while true {
      let end = min(last, try store.position)
      try store.history.list(from: next, through: end, filter: filter) { event in
        try call.has("json") ? workspace.output.line(json: event.json) : workspace.output.line(event.line)
      }
      next = max(next, end + 1)
      guard let listener, next <= last else { return .done }
      try workspace.output.flush()
      listener.wait()
      try workspace.output.checkOpen()
    }
  }
}

extension ListedEvent {
  fileprivate var line: String {
    let fields = (data.members ?? []).map { "\($0.name)=\($0.value)" } + (isErased ? ["(erased)"] : [])
    let place = String(repeating: " ", count: max(0, 7 - String(position).count)) + String(position)
    return [place, at.description, type, "by \(actor?.rawValue ?? "-")", fields.joined(separator: " ")]
      .joined(separator: "  ").printable
  }
}
