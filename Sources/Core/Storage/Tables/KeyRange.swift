import TallybookCoding

/// The keys from `lower` up to, but without, `upper`.
@usableFromInline
package struct ByteRange: Sendable {
  package var lower: [UInt8]
  /// Nil where there is no end.
  package var upper: [UInt8]?

  package static var all: ByteRange { ByteRange(from: [], through: []) }

  /// The keys that begin with `first`, those that begin with `last`, and all between.
  @usableFromInline package init(from first: [UInt8], through last: consuming [UInt8]) {
    lower = first
    while last.last == 0xff { last.removeLast() }
    guard !last.isEmpty else { return }
    last[last.count - 1] += 1
    upper = last
  }

  package init(prefix: [UInt8]) { self.init(from: prefix, through: prefix) }

  package func contains(_ key: some Sequence<UInt8>) -> Bool {
    !key.lexicographicallyPrecedes(lower) && upper.map { key.lexicographicallyPrecedes($0) } != false
  }

  /// What a scan in this direction meets after `key`.
  package func resumed(after key: [UInt8], descending: Bool = false) -> ByteRange {
    var rest = self
    if descending {
      rest.upper = upper.map { $0.lexicographicallyPrecedes(key) ? $0 : key } ?? key
    } else if !key.lexicographicallyPrecedes(lower) {
      rest.lower = key + [0]
    }
    return rest
  }

  func withBounds(_ body: (Bytes, Bytes?) throws -> Void) rethrows {
    try lower.withUnsafeBytes { lower in
      guard let upper else { return try body(lower, nil) }
      try upper.withUnsafeBytes { try body(lower, $0) }
    }
  }
}

/// A stretch of a table's keys. Bounds are inclusive.
public struct KeyRange<Key: TableKey> {
  @usableFromInline package let bytes: ByteRange

  @usableFromInline package init(_ bytes: ByteRange) { self.bytes = bytes }

  /// Every key.
  public static var all: KeyRange { KeyRange(.all) }

  /// The keys between two others. A bound that is nil is open.
  public static func keys(from first: Key? = nil, through last: Key? = nil) -> KeyRange {
    KeyRange(ByteRange(from: first?.keyBytes ?? [], through: last?.keyBytes ?? []))
  }

  /// What a scan in this direction meets after `key`.
  @usableFromInline package func resumed(after key: Key, descending: Bool = false) -> KeyRange {
    KeyRange(bytes.resumed(after: key.keyBytes, descending: descending))
  }

  @inlinable
  static func between<Part: TableKey>(
    _ first: Part?, _ last: Part?, after prefix: (inout ByteWriter) -> Void
  ) -> KeyRange {
    var writer = ByteWriter()
    prefix(&writer)
    let shared = writer.count
    first?.write(key: &writer)
    let lower = writer.copy()
    writer.truncate(to: shared)
    last?.write(key: &writer)
    return KeyRange(ByteRange(from: lower, through: writer.copy()))
  }
}

extension KeyRange where Key == String {
  /// The texts that begin with `prefix`.
  public static func beginning(with prefix: String) -> KeyRange {
    KeyRange(ByteRange(prefix: prefix.keyBytes.dropLast()))
  }
}

extension KeyRange where Key: CompoundKey {
  /// The keys whose first part lies between two values.
  public static func firstParts(from first: Key.First? = nil, through last: Key.First? = nil) -> KeyRange {
    between(first, last, after: { _ in })
  }

  /// The keys with this first part, and optionally a second part between two values.
  @inlinable
  public static func under(
    _ first: Key.First, from lowest: Key.Second? = nil, through highest: Key.Second? = nil
  ) -> KeyRange {
    between(lowest, highest, after: first.write(key:))
  }

  /// The keys with these first two parts.
  @inlinable
  public static func under(_ first: Key.First, _ second: Key.Second) -> KeyRange {
    between(nil as Int?, nil, after: Pair(first, second).write(key:))
  }

  /// The keys with these first two parts, and a third between two values.
  package static func under<First, Second, Third>(
    _ first: First, _ second: Second, from lowest: Third?, through highest: Third?
  ) -> KeyRange where Key == Triple<First, Second, Third> {
    between(lowest, highest, after: Pair(first, second).write(key:))
  }
}

extension KeyRange where Key: CompoundKey, Key.First == String {
  /// The keys whose first part begins with `prefix`.
  public static func beginning(with prefix: String) -> KeyRange {
    KeyRange(ByteRange(prefix: prefix.keyBytes.dropLast()))
  }
}
