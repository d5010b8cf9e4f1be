import TallybookFeatureKit

/// A table of entries that staff add, change and remove, kept in the order in which they were added.
/// An entry may also be on named lists, such as the cast of a show.
package struct OrderedTable<ID: BookID & TableKey, Entry: TableValue> {
  /// The name of the list that holds every entry.
  package static var everything: String { "" }

  private let noun: String
  /// Each id's sort key, which starts as the log position of the event that added the entry.
  /// The row stays after a removal, so that no id is used twice.
  private var numbers: Table<ID, Int>
  private var entries: Table<Int, Entry>
  private var lists: KeySet<Pair<String, Int>>
  private var listings: KeySet<Pair<Int, String>>
  private var sizes: Counter<String>

  /// - Parameter noun: The field that holds an entry's id, for messages.
  package init(of noun: String, _ tables: inout Tables) {
    self.noun = noun
    numbers = tables.table("numbers")
    entries = tables.table("entries")
    lists = tables.table("lists")
    listings = tables.table("listings")
    sizes = tables.table("sizes")
  }

  package mutating func add(_ entry: Entry, as id: ID, _ stamp: Stamp) throws {
    try numbers.put(stamp.position, at: id)
    try entries.put(entry, at: stamp.position)
    try file(id, under: Self.everything)
  }

  package mutating func update(_ id: ID, _ change: (inout Entry) -> Void) throws {
    try entries.update(number(of: id), change)
  }

  package mutating func remove(_ id: ID) throws {
    let number = try number(of: id)
    for (key, _) in try listings.rows(in: .under(number)) { try unfile(id, from: key.second) }
    try entries.remove(number)
  }

  package mutating func file(_ id: ID, under list: String) throws {
    guard try !holds(id, in: list) else { return }
    let number = try number(of: id)
    try lists.insert(Pair(list, number))
    try listings.insert(Pair(number, list))
    try sizes.add(1, to: list)
  }

  package mutating func unfile(_ id: ID, from list: String) throws {
    let number = try number(of: id)
    guard try lists.take(Pair(list, number)) != nil else { return }
    try listings.remove(Pair(number, list))
    try sizes.add(-1, to: list)
  }

  /// Makes `list` the only named list that the entry is on.
  package mutating func move(_ id: ID, to list: String) throws {
    for (key, _) in try listings.rows(in: .under(number(of: id))) where key.second != Self.everything {
      try unfile(id, from: key.second)
    }
    try file(id, under: list)
  }

  /// Reorders these entries among the places that they occupy, so that every list has them in this order.
  package mutating func reorder(_ ids: [ID]) throws {
    let moved = try ids.map { id in
      let number = try number(of: id)
      return try (
        number: number, entry: existing(id), lists: listings.rows(in: .under(number)).map(\.key.second)
      )
    }
    for id in ids { try remove(id) }
    for ((id, old), number) in zip(zip(ids, moved), moved.map(\.number).sorted()) {
      try numbers.put(number, at: id)
      try entries.put(old.entry, at: number)
      for list in old.lists { try file(id, under: list) }
    }
  }

  /// Every entry of a list. It needs no limit, since only staff can add entries.
  package func all(in list: String) throws -> [Entry] {
    try lists.rows(in: .under(list)).compactMap { try entries[$0.key.second] }
  }

  package func holds(_ id: ID, in list: String) throws -> Bool {
    try lists.contains(Pair(list, number(of: id)))
  }

  package func size(of list: String) throws -> Int { try sizes.sum(list) }

  @discardableResult
  package func existing(_ id: ID) throws -> Entry {
    guard let entry = try entries[number(of: id)] else { throw unknown(id) }
    return entry
  }

  /// The id for a new entry: `id`, which must never have been used, or else a new id.
  package func unused(_ id: ID?, in context: DecisionContext) throws -> ID {
    let id = id ?? context.newID()
    guard try !numbers.contains(id) else { throw Refusal.idTaken(id, field: noun) }
    return id
  }

  /// A page of the merged lists, which must have no entry in common.
  package func page<Item: CBORCoded>(
    of names: [String], for query: some PagedQuery, item: (Entry) throws -> Item
  ) throws -> ResultPage<Item> {
    let last: Int = try query.after?.key() ?? 0
    let rest = try names.flatMap { name in
      try lists.rows(
        in: KeyRange.under(name).resumed(after: Pair(name, last)), limit: query.limitOrDefault + 1
      ).map(\.key.second)
    }
    .sorted()
    let items = try PageBudget.fill(from: rest.prefix(query.limitOrDefault)) { number in
      guard let entry = try entries[number] else { throw Malformed("a list holds a \(noun) that is gone") }
      return try item(entry)
    }
    return try ResultPage(
      items: items, total: names.map(size).reduce(0, +),
      next: rest.count > items.count ? PageCursor(key: rest[items.count - 1]) : nil)
  }

  private func number(of id: ID) throws -> Int {
    guard let number = try numbers[id] else { throw unknown(id) }
    return number
  }

  private func unknown(_ id: ID) -> Refusal { .notFound("unknown_\(noun)", "There is no \(noun) '\(id)'.") }
}

extension ShowID? {
  /// The name of this show's list. For nil it is "*", the list that all shows share, which is no valid id.
  var list: String { self?.rawValue ?? "*" }

  /// The lists to read for this show: its own list and the shared list. For nil, the list of all entries.
  func lists(in context: Context) throws -> [String] {
    guard let show = self else { return [OrderedTable<ShowID, Present>.everything] }
    try context.agenda.existing(show)
    return [list, Self.none.list]
  }
}
