import Tallybook

extension Verb {
  static let log = Verb(
    name: "log", summary: "List events. Secrets are never shown.",
    options: [
      Option("from", "POSITION", "Start at this position."),
      Option("to", "POSITION", "End at this position."),
      Option("type", "TYPE", "Only events of this type. Repeat it for several."),
      Option("user", "ID|@NAME", "Only events that this user sent, or that name them."),
      Option(
        "since", "TIME",
        "Only events that happened at this time or later, such as 2026-03-02, '2026-03-02 20:05' or 1h."),
      Option("until", "TIME", "Only events that happened before this time."),
      .zone,
      Option("follow", "Keep listing events as they are written."),
      Option("json", "Print a line of JSON for each event."),
    ]
  ) { call, workspace in
    let first = try call.integer("from", in: 0...Int.max)
    let last = try call.integer("to", in: 0...Int.max)
    guard first ?? 0 <= last ?? .max else { throw UsageError("Option --from lies after --to.") }
    let zone = try UsageError.blaming { try call.zone() ?? .utc }
    let window = try TimeWindow(since: call.pastTime("since"), until: call.pastTime("until"))
    if let since = window.since, let until = window.until, since > until {
      throw UsageError("Option --since lies after --until.")
    }
    let store = try workspace.store()
    let filter = EventFilter(
      types: Set(call.values("type")), user: try call.value("user").map(workspace.user), at: window)
    let feed = try UsageError.blaming {
      try EventFeed(of: store, from: first ?? 1, through: last, filter: filter, follows: call.has("follow"))
    }

    let (output, isJSON) = (workspace.output, call.has("json"))
    var isEmpty = true
    while true {
      switch try feed.step() {
      case .events(let batch):
        for stored in batch.events {
          let event = try batch.listed(stored)
          isEmpty = false
          try isJSON ? output.line(json: event.json) : output.line(event.line(in: zone))
        }
      case .idle:
        try output.flush()
        try output.checkOpen()
      case .end:
        // A username where an id belongs would otherwise look like a user who has done nothing.
        if isEmpty, !store.folder.isBackup, let word = try call.value("user"), word.isID,
          let named = try? workspace.user("@" + word), named != filter.user
        {
          Terminal.say(
            "tally: No event matches the id \(word.quoted). For the username, give --user @\(word).")
        }
        return .done
      }
    }
  }
}

extension ListedEvent {
  fileprivate func line(in zone: Zone) -> String {
    let fields = (data.members ?? []).map { "\($0.name)=\($0.value)" } + (isErased ? ["(erased)"] : [])
    let place = String(repeating: " ", count: max(0, 7 - String(position).count)) + String(position)
    return [
      place, at.description(in: zone), type, "by \(actor?.rawValue ?? "-")", fields.joined(separator: " "),
    ]
    .joined(separator: "  ").printable
  }
}
