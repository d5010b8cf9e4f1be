extension Table {
  /// One page of a range, for a query's result.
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
    let limit = limit ?? 20
    guard (1...1000).contains(limit) else {
      throw Refusal.invalid("bad_value", "Field 'limit' must be a whole number from 1 to 1000.")
    }
    let rest = try after.map { range.resumed(after: try $0.key(in: range), descending: descending) } ?? range
    var items: [Item] = []
    var last: Key?
    var next: PageCursor?
    try scan(rest, descending: descending) { key, value in
      guard let item = try item(key, value) else { return true }
      guard items.count < limit else {
        next = last.map(PageCursor.init(key:))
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
package protocol PagedQuery {
  var limitOrDefault: Int { get }
  var after: PageCursor? { get }
}

extension PagedQuery {
  /// The page of a table's range. A row for which `item` gives nil is left out.
  package func page<Key, Value, Item>(
    of table: Table<Key, Value>, in range: KeyRange<Key>, descending: Bool = false, total: Int,
    item: (Key, Value) throws -> Item?
  ) throws -> ResultPage<Item> {
    try table.page(
      in: range, after: after, limit: limitOrDefault, descending: descending, total: total, item: item)
  }

  /// The page of a list that is bounded, and so can be held whole, in the order of a unique `key`.
  package func page<Element, Key: TableKey, Item>(
    of elements: [Element], by key: (Element) -> Key, item: (Element) throws -> Item
  ) throws -> ResultPage<Item> {
    let start = try after.map { (try $0.key() as Key).keyBytes }
    let rest = elements.map { (key: key($0).keyBytes, element: $0) }
      .filter { start?.lexicographicallyPrecedes($0.key) != false }
      .sorted { $0.key.lexicographicallyPrecedes($1.key) }
    let shown = rest.prefix(limitOrDefault).map { $0.element }
    let next = rest.count > shown.count ? shown.last.map { PageCursor(key: key($0)) } : nil
    return ResultPage(items: try shown.map(item), total: elements.count, next: next)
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
  package init(key: some TableKey) { self.init(bytes: key.keyBytes) }

  /// The key, which must be one that a page of this range could have ended on.
  package func key<Key: TableKey>(in range: KeyRange<Key> = .all) throws -> Key {
    // Bytes that no key is written as may lie in the range, and yet read as a key outside it.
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
