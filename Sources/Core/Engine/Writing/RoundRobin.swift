/// A queue in which owners take turns, and each owner's items keep their order.
struct RoundRobin<Owner: Hashable, Item> {
  private var items: [Owner: ArraySlice<Item>] = [:]
  private var owners: ArraySlice<Owner> = []

  var isEmpty: Bool { owners.isEmpty }

  /// The next item of the owner whose turn it is.
  var first: Item? { owners.first.flatMap { items[$0]?.first } }

  mutating func append(_ item: Item, of owner: Owner) {
    if items[owner]?.append(item) == nil {
      items[owner] = [item]
      owners.append(owner)
    }
  }

  /// Passes the turn to the next owner.
  mutating func endTurn(removingFirst: Bool) {
    guard let owner = owners.popFirst() else { return }
    if removingFirst { items[owner]?.removeFirst() }
    if items[owner]?.isEmpty == true { items[owner] = nil } else { owners.append(owner) }
  }

  mutating func removeAll() -> [Item] {
    defer { self = RoundRobin() }
    return owners.flatMap { items[$0] ?? [] }
  }
}
