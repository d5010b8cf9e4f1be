import TallybookFeatureKit

/// A post or a comment.
protocol AuthoredItem: TableValue {
  var author: UserID? { get }
}

/// An item with its key.
struct ItemEntry<Parent: TableKey, Item: AuthoredItem> {
  let parent: Parent
  let position: Int
  var item: Item
  var isHidden: Bool

  var key: Pair<Parent, Int> { Pair(parent, position) }
}

/// Items grouped by parent, in the order of the log: posts in feeds, or comments on posts.
///
/// Hidden items are stored separately, so that paging does not have to skip them.
struct AuthoredItems<Parent: TableKey, Item: AuthoredItem> {
  typealias Entry = ItemEntry<Parent, Item>

  private(set) var shown: Table<Pair<Parent, Int>, Item>
  private var hidden: Table<Pair<Parent, Int>, Item>
  /// The number of visible items under each parent.
  private(set) var sizes: Counter<Parent>
  /// Whether each item is hidden, keyed by author, parent and position.
  private var authored: Table<Triple<UserID, Parent, Int>, Bool>

  init(_ name: String, _ tables: inout Tables) {
    shown = tables.table(name)
    hidden = tables.table(name + ".hidden")
    sizes = tables.table(name + ".sizes")
    authored = tables.table(name + ".authored")
  }

  subscript(key: Pair<Parent, Int>) -> Entry? {
    get throws {
      try shown[key].map { Entry(parent: key.first, position: key.second, item: $0, isHidden: false) }
        ?? hidden[key].map { Entry(parent: key.first, position: key.second, item: $0, isHidden: true) }
    }
  }

  /// Counts a parent's visible items, leaving out those by `authors`. It scans the authors' items, or the
  /// parent's items if there are fewer of those than authors.
  func count(under parent: Parent, without authors: Set<UserID>) throws -> Int {
    var count = try sizes.sum(parent)
    guard count > 0 else { return 0 }
    if count < authors.count {
      try shown.scan(.under(parent)) { _, item in
        if let author = item.author, authors.contains(author) { count -= 1 }
        return true
      }
      return count
    }
    for author in authors where count > 0 {
      try authored.scan(.under(author, parent)) { _, isHidden in
        if !isHidden { count -= 1 }
        return true
      }
    }
    return count
  }

  /// Visits the keys of an author's items, including hidden ones.
  func forEachKey(by author: UserID, _ visit: (Pair<Parent, Int>) throws -> Void) throws {
    try authored.forEach(in: .under(author)) { key, _ in try visit(Pair(key.second, key.third)) }
  }

  /// Visits the keys of a parent's items, including hidden ones.
  func forEachKey(under parent: Parent, _ visit: (Pair<Parent, Int>) throws -> Void) throws {
    try shown.forEach(in: .under(parent)) { key, _ in try visit(key) }
    try hidden.forEach(in: .under(parent)) { key, _ in try visit(key) }
  }

  /// Whether all of a parent's items, including hidden ones, satisfy a condition.
  func all(under parent: Parent, satisfy condition: (_ position: Int, Item) throws -> Bool) throws -> Bool {
    try [shown, hidden].allSatisfy { table in
      var holds = true
      try table.scan(.under(parent)) { key, item in
        holds = try condition(key.second, item)
        return holds
      }
      return holds
    }
  }

  mutating func insert(_ entry: Entry) throws { try set(entry, isPresent: true) }

  mutating func remove(_ entry: Entry) throws { try set(entry, isPresent: false) }

  mutating func update(_ entry: Entry, _ change: (inout Entry) -> Void) throws {
    var changed = entry
    change(&changed)
    try remove(entry)
    try insert(changed)
  }

  private mutating func set(_ entry: Entry, isPresent: Bool) throws {
    if entry.isHidden {
      try hidden.put(isPresent ? entry.item : nil, at: entry.key)
    } else {
      try shown.put(isPresent ? entry.item : nil, at: entry.key)
      try sizes.add(isPresent ? 1 : -1, to: entry.parent)
    }
    guard let author = entry.item.author else { return }
    try authored.put(isPresent ? entry.isHidden : nil, at: Triple(author, entry.parent, entry.position))
  }
}
