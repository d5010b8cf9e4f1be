import TallybookCoding

/// Typed rows in key order, as one transaction sees them.
///
/// Its writes are `mutating`, so that whoever is handed a table as a constant can only read it.
public struct Table<Key: TableKey, Value: TableValue> {
  @usableFromInline let transaction: Transaction
  @usableFromInline let id: TableID

  package init(_ id: TableID, in transaction: Transaction) {
    self.transaction = transaction
    self.id = id
  }

  /// The row with this key, if there is one.
  @inlinable
  public subscript(key: Key) -> Value? {
    get throws {
      guard let row = try bytes(at: key) else { return nil }
      return try decode(row)
    }
  }

  /// Whether there is a row with this key.
  @inlinable
  public func contains(_ key: Key) throws -> Bool { try bytes(at: key) != nil }

  /// A row's stored bytes, which live until it changes or the transaction ends.
  @inlinable
  package func bytes(at key: Key) throws -> Bytes? { try transaction.value(in: id, at: encode(key)) }

  /// Puts a row, or with nil removes it.
  @inlinable
  public mutating func put(_ value: Value?, at key: Key) throws {
    if let value { try put(value, at: key) } else { try remove(key) }
  }

  /// Puts a row, in the place of any with this key.
  @inlinable
  public mutating func put(_ value: Value, at key: Key) throws {
    transaction.valueScratch.truncate()
    try value.write(row: &transaction.valueScratch)
    try transaction.set(transaction.valueScratch.bytes, in: id, at: encode(key))
  }

  /// In a write transaction, puts a row whose key lies past all others, straight into LMDB.
  @inlinable
  package mutating func append(_ value: Value, at key: Key) throws {
    transaction.valueScratch.truncate()
    try value.write(row: &transaction.valueScratch)
    try transaction.append(transaction.valueScratch.bytes, to: id, at: encode(key))
  }

  /// Removes a row, if it is there.
  @inlinable
  public mutating func remove(_ key: Key) throws { try transaction.set(nil, in: id, at: encode(key)) }

  /// Removes a row, and gives what it held.
  @inlinable
  public mutating func take(_ key: Key) throws -> Value? {
    guard let value = try self[key] else { return nil }
    try remove(key)
    return value
  }

  /// Changes a row, if it is there.
  @inlinable
  public mutating func update(_ key: Key, _ change: (inout Value) throws -> Void) throws {
    guard let row = try bytes(at: key) else { return }
    var value = try decode(row)
    try change(&value)
    try put(value, at: key)
  }

  /// Changes a row that counts as `empty` while it is absent, and is absent whenever it is `empty`.
  @inlinable
  public mutating func update(_ key: Key, from empty: Value, _ change: (inout Value) throws -> Void) throws
  where Value: Equatable {
    var value = if let row = try bytes(at: key) { try decode(row) } else { empty }
    try change(&value)
    if value == empty { try remove(key) } else { try put(value, at: key) }
  }

  /// Removes the rows of a range.
  public mutating func removeAll(in range: KeyRange<Key>) throws {
    try transaction.removeAll(in: id, range.bytes)
  }

  /// Visits rows until `visit` returns false.
  @inlinable
  public func scan(_ range: KeyRange<Key>, descending: Bool = false, _ visit: (Key, Value) throws -> Bool)
    throws
  {
    try transaction.scan(id, in: range.bytes, descending: descending) { try visit(Key(key: $0), decode($1)) }
  }

  /// Visits every row of a range, without holding them in memory. `visit` may remove rows, which it may then still
  /// meet. It must add none to the range.
  @inlinable
  public func forEach(in range: KeyRange<Key>, _ visit: (Key, Value) throws -> Void) throws {
    try scan(range) { key, value in
      try visit(key, value)
      return true
    }
  }

  /// The first rows of a range, or with `descending` the last, up to `limit`.
  @inlinable
  public func rows(
    in range: KeyRange<Key>, descending: Bool = false, limit: Int = .max
  ) throws -> [(key: Key, value: Value)] {
    var rows: [(key: Key, value: Value)] = []
    guard limit > 0 else { return rows }
    try scan(range, descending: descending) { key, value in
      rows.append((key, value))
      return rows.count < limit
    }
    return rows
  }

  @inlinable
  package func first(in range: KeyRange<Key>) throws -> (key: Key, value: Value)? {
    try end(of: range, descending: false)
  }

  @inlinable
  package func last(in range: KeyRange<Key>) throws -> (key: Key, value: Value)? {
    try end(of: range, descending: true)
  }

  /// Counts by walking, so it is for ranges with a bound. Otherwise keep a `Counter`.
  public func count(in range: KeyRange<Key>) throws -> Int {
    var count = 0
    try transaction.scan(id, in: range.bytes) { _, _ in
      count += 1
      return true
    }
    return count
  }

  @inlinable
  func end(of range: KeyRange<Key>, descending: Bool) throws -> (key: Key, value: Value)? {
    var found: (key: Key, value: Value)?
    try scan(range, descending: descending) { key, value in
      found = (key, value)
      return false
    }
    return found
  }

  @inlinable
  func encode(_ key: Key) -> Bytes {
    transaction.keyScratch.truncate()
    key.write(key: &transaction.keyScratch)
    return transaction.keyScratch.bytes
  }

  @inlinable
  func decode(_ bytes: Bytes) throws -> Value {
    var reader = ByteReader(bytes)
    let value = try Value(row: &reader)
    guard reader.isAtEnd else { throw Malformed("bytes follow a row") }
    return value
  }
}

/// A table of keys alone.
public typealias KeySet<Key: TableKey> = Table<Key, Present>

extension Table where Value == Present {
  /// Adds a key to the set.
  @inlinable
  public mutating func insert(_ key: Key) throws { try put(Present(), at: key) }
}

/// A table of sums, where zero is the same as absent.
public typealias Counter<Key: TableKey> = Table<Key, Int>

extension Table where Value == Int {
  /// The sum under a key; zero if there is none.
  @inlinable
  public func sum(_ key: Key) throws -> Int { try bytes(at: key).map(decode) ?? 0 }

  /// Adds to the sum under a key. Throws where it would overflow.
  @inlinable
  public mutating func add(_ change: Int, to key: Key) throws {
    guard change != 0 else { return }
    let sum = try sum(key).adding(change)
    if sum == 0 { try remove(key) } else { try put(sum, at: key) }
  }
}

extension Int {
  /// The sum. Throws where `+` would trap.
  @usableFromInline package func adding(_ other: Int) throws -> Int {
    let (sum, overflow) = addingReportingOverflow(other)
    guard !overflow else { throw Refusal.tooLarge("sum_too_large", "A sum would pass the largest number.") }
    return sum
  }
}
