import Tallybook

/// The groups and challenges that a restore has passed to an heir, by repeating an erasure. A view of the past does
/// not pass them on: there, such a group has no founder, and such a challenge is gone.
struct Handovers {
  private var groups: [JSON?] = []
  private var challenges: [JSON?] = []

  /// The two answers to a query, without what the handovers explain.
  func comparable(_ found: JSON, _ wanted: JSON, for query: JSON) -> (found: JSON, wanted: JSON) {
    guard let foundItems = found["items"]?.elements, let wantedItems = wanted["items"]?.elements else {
      return (found, wanted)
    }
    switch query["query"]?.string {
    case "groups": return (withoutHeirs(found), withoutHeirs(wanted))
    case "challenges" where !challenges.isEmpty:
      // The inherited challenges count in the total, and may push others to the next page.
      let others = foundItems.filter { !challenges.contains($0["challenge"]) }
      let count = found["next"]?.string == nil ? wantedItems.count : others.count
      return (.array(others), .array(Array(wantedItems.prefix(count))))
    default: return (found, wanted)
    }
  }

  /// Drops the `founder` of each group that was handed over.
  private func withoutHeirs(_ json: JSON) -> JSON {
    if let items = json.elements { return .array(items.map(withoutHeirs)) }
    guard let members = json.members else { return json }
    let kept = members.filter { $0.name != "founder" || !groups.contains(json["group"]) }
    return .object(kept.map { JSON.Member($0.name, withoutHeirs($0.value)) })
  }
}

extension Handovers {
  init(in store: Store, after position: Int) throws {
    try store.history.list(from: position + 1, through: store.position, filter: EventFilter()) { event in
      if event.type == "group.handed-over" { groups.append(event.data["group"]) }
      if event.type == "challenge.handed-over" { challenges.append(event.data["challenge"]) }
    }
  }
}
