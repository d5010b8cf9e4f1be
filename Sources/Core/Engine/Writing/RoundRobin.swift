/// A queue in which owners take turns, and each owner's items keep their order.
struct RoundRobin<Owner: Hashable, Item> {
  /// One owner's items. It is a class, so that a turn needs no lookup by owner.
  private final class Line {
    let owner: Owner
    var items: ArraySlice<Item>

    init(of owner: Owner, first: Item) { (self.owner, items) = (owner, [first]) }
  }

  private var lines: [Owner: Line] = [:]
  private var turns: ArraySlice<Line> = []

  var isEmpty: Bool { turns.isEmpty }

  /// The next item of the owner whose turn it is.
  var first: Item? { turns.first?.items.first }

  mutating func append(_ item: Item, of owner: Owner) {
    if let line = lines[owner] { return line.items.append(item) }
    let line = Line(of: owner, first: item)
    lines[owner] = line
    turns.append(line)
  }

  /// Passes the turn to the next owner.
  mutating func endTurn(removingFirst: Bool) {
    guard let line = turns.popFirst() else { return }
    if removingFirst { line.items.removeFirst() }
    if line.items.isEmpty { lines[line.owner] = nil } else { turns.append(line) }
  }

  mutating func removeAll() -> [Item] {
    defer { self = RoundRobin() }
    return turns.flatMap(\.items)
  }
}
