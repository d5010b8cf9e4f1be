extension Table {
  /// One page of a range, for a query's result.
  ///
  /// A page ends early, with a `next`, where its items would take more than about 1 MiB of JSON.
  ///
  /// - Parameters:
  ///   - range: The whole list.
  ///   - after: The `next` of the page before.
  ///   - limit: How many items at most, from 1 to 1,000; by default 20.
  ///   - descending: Whether the list runs from the last key to the first.
  ///   - total: How many items the whole list has. Keep a `Counter` for it.
  ///   - item: Makes the item of a row. A row for which it gives nil is left out.
  /// - Returns: The page.
  /// - Throws: A `Refusal` for a wrong `limit` or `after`.
  public func page<Item>(
    in range: KeyRange<Key>, after: PageCursor?, limit: Int?, descending: Bool = false, total: Int,
    item: (Key, Value) throws -> Item?
  ) throws -> ResultPage<Item> {
    try page(
      in: range, after: after, limit: limit ?? 20, descending: descending, total: total,
      size: { try PageBudget.size(of: $0, madeOf: $1) }, item: item)
  }

  @inlinable
  func page<Item>(
    in range: KeyRange<Key>, after: PageCursor?, limit: Int, descending: Bool, total: Int,
    size: (Item, Value) throws -> Int, item: (Key, Value) throws -> Item?
  ) throws -> ResultPage<Item> {
    try checkPageLimit(limit)
    let rest = try after.map { range.resumed(after: try $0.key(in: range), descending: descending) } ?? range
    var items: [Item] = []
    var budget = PageBudget()
    var last: Key?
    var next: PageCursor?
    try scan(rest, descending: descending) { key, value in
      guard let item = try item(key, value) else { return true }
      guard items.count < limit, budget.admits(bytes: try size(item, value)) else {
        next = last.map { PageCursor(key: $0) }
        return false
      }
      items.append(item)
      last = key
      return true
    }
    return ResultPage(items: items, total: total, next: next)
  }
}

/// A query with `limit` and `after`.
@usableFromInline
package protocol PagedQuery {
  var limitOrDefault: Int { get }
  var after: PageCursor? { get }
}

extension PagedQuery {
  /// The page of a table's range. A row for which `item` gives nil is left out.
  @inlinable
  package func page<Key, Value, Item: CBORCoded>(
    of table: Table<Key, Value>, in range: KeyRange<Key>, descending: Bool = false, total: Int,
    item: (Key, Value) throws -> Item?
  ) throws -> ResultPage<Item> {
    try table.page(
      in: range, after: after, limit: limitOrDefault, descending: descending, total: total,
      size: { item, _ in PageBudget.size(of: item) }, item: item)
  }

  /// The page of a list that is bounded, and so can be held whole, in the order of a unique `key`.
  package func page<Element, Key: TableKey, Item: CBORCoded>(
    of elements: [Element], by key: (Element) -> Key, item: (Element) throws -> Item
  ) throws -> ResultPage<Item> {
    try ResultPage(
      of: elements, by: key, after: after, limit: limitOrDefault, size: { PageBudget.size(of: $0) },
      item: item)
  }
}

extension ResultPage {
  /// One page of a list that is bounded, and so can be held whole.
  ///
  /// - Parameters:
  ///   - elements: The whole list, in any order.
  ///   - key: What the list is ordered by. No two elements may have the same.
  ///   - after: The `next` of the page before.
  ///   - limit: How many items at most, from 1 to 1,000; by default 20.
  ///   - item: Makes the item of an element of this page.
  /// - Throws: A `Refusal` for a wrong `limit` or `after`.
  public init<Element, Key: TableKey>(
    of elements: [Element], by key: (Element) -> Key, after: PageCursor?, limit: Int?,
    item: (Element) throws -> Item
  ) throws {
    try self.init(
      of: elements, by: key, after: after, limit: limit ?? 20, size: { PageBudget.size(ofAny: $0) ?? 1 },
      item: item)
  }

  fileprivate init<Element, Key: TableKey>(
    of elements: [Element], by key: (Element) -> Key, after: PageCursor?, limit: Int, size: (Item) -> Int,
    item: (Element) throws -> Item
  ) throws {
    try checkPageLimit(limit)
    let start = try after.map { (try $0.key() as Key).keyBytes }
    // Only the page's elements and one more are kept sorted, so most elements cost one comparison.
    let wanted = limit + 1
    var first: [(key: [UInt8], element: Element)] = []
    var end: [UInt8]?
    func trim() {
      first.sort { $0.key.lexicographicallyPrecedes($1.key) }
      first.removeLast(max(0, first.count - wanted))
    }
    for element in elements {
      let key = key(element).keyBytes
      guard start?.lexicographicallyPrecedes(key) != false, end?.lexicographicallyPrecedes(key) != true
      else { continue }
      first.append((key, element))
      guard first.count == 2 * wanted else { continue }
      trim()
      end = first.last?.key
    }
    trim()
    var (items, budget) = ([Item](), PageBudget())
    for (_, element) in first.prefix(limit) {
      let item = try item(element)
      guard budget.admits(bytes: size(item)) else { break }
      items.append(item)
    }
    let next = first.count > items.count ? PageCursor(bytes: first[items.count - 1].key) : nil
    self.init(items: items, total: elements.count, next: next)
  }
}

@usableFromInline func checkPageLimit(_ limit: Int) throws {
  guard (1...1000).contains(limit) else {
    throw Refusal.invalid("bad_value", "Field 'limit' must be a whole number from 1 to 1000.")
  }
}

extension ClosedRange<LocalDate> {
  /// The days that a query asks for: by default the last `days`, up to today.
  package init(from first: LocalDate?, to last: LocalDate?, orLast days: Int, today: LocalDate) throws {
    let last = last ?? today
    let first = first ?? last.advanced(by: 1 - days)
    guard first.distance(to: last) < 3660 else {
      throw Refusal.tooLarge("range_too_long", "From 'from' to 'to' may be 3660 days at most.")
    }
    guard first <= last else {
      throw Refusal.invalid("reversed_range", "Field 'from' is after 'to' (\(last)).")
    }
    self = first...last
  }
}

extension PageCursor {
  @usableFromInline package init(key: some TableKey) { self.init(bytes: key.keyBytes) }

  /// The cursor's key. Throws unless a page of this range could have ended on that key.
  public func key<Key: TableKey>(in range: KeyRange<Key> = .all) throws -> Key {
    // Bytes that are not a key's canonical encoding may lie in the range, and yet decode to a key outside the
    // range.
    guard range.bytes.contains(bytes), let key = try? bytes.withUnsafeBytes({ try Key(key: $0) }),
      key.keyBytes == bytes
    else { throw Refusal.badCursor }
    return key
  }
}

extension Refusal {
  static let badCursor = invalid(
    "bad_cursor", "Field 'after' must be the 'next' of an earlier page of the same list.")
}
