import Foundation

/// Ends a page before its items take more than about 1 MiB of JSON.
@usableFromInline
package struct PageBudget {
  private static let bytes = 1 << 20

  private var used = 0

  @usableFromInline package init() {}

  /// Counts an item of this size, and returns whether it fits. The first item always fits, so that paging
  /// makes progress.
  @usableFromInline package mutating func admits(bytes size: Int) -> Bool {
    let isFirst = used == 0
    used += max(1, size)
    return isFirst || used <= Self.bytes
  }

  /// Counts a generated item, and says whether it fits.
  package mutating func admits(_ item: some CBORCoded) -> Bool { admits(bytes: Self.size(of: item)) }

  /// The items of the first elements, as many as fit.
  package static func fill<Elements: Sequence, Item: CBORCoded>(
    from elements: Elements, item: (Elements.Element) throws -> Item
  ) rethrows -> [Item] {
    var budget = PageBudget()
    var items: [Item] = []
    for element in elements {
      let item = try item(element)
      guard budget.admits(item) else { break }
      items.append(item)
    }
    return items
  }

  /// Estimates the JSON size from the item's CBOR, which is far faster to write. A byte below 32 is a field
  /// number or a control character, and both take more space in JSON.
  @usableFromInline static func size(of item: some CBORCoded) -> Int {
    ByteWriter.withScratch { writer in
      item.write(cbor: &writer)
      var size = writer.count
      for byte in writer.bytes { size &+= (byte < 0x20 ? 5 : 0) &+ (byte == 0x22 || byte == 0x5c ? 1 : 0) }
      return size
    }
  }

  /// The size of a generated or an `Encodable` item; nil for any other.
  static func size<Item>(ofAny item: Item) -> Int? {
    if let item = item as? any SchemaValue { return size(of: item) }
    return (item as? any Encodable).flatMap { try? JSONEncoder().encode($0).count }
  }

  /// The size of an embedder's item. An item that has no JSON is measured by the row that it was made from.
  static func size<Item>(of item: Item, madeOf row: some TableValue) throws -> Int {
    if let size = size(ofAny: item) { return size }
    return try ByteWriter.withScratch { writer in
      try row.write(row: &writer)
      return writer.count
    }
  }
}
