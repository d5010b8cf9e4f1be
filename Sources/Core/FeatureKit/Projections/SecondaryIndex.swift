/// Finds the rows of an `owned` table by something other than their key, such as a deadline or a status.
///
/// Each key has one term at most. The engine removes an erased user's entries, although they are sorted by term.
public struct SecondaryIndex<Term: TableKey, Key: OwnedKey> {
  /// Every entry, in the order of the terms and then of the keys. Scan it, or take a `page` of it.
  public private(set) var entries: KeySet<Pair<Term, Key>>
  private var terms: KeySet<Pair<Key, Term>>

  fileprivate init(_ name: @autoclosure () -> String, _ tables: inout Tables) {
    entries = tables.table(name()) { user, tables in
      var index = SecondaryIndex("", &tables)
      try index.remove(in: KeyRange(ByteRange(prefix: user.keyBytes)))
    }
    terms = tables.table(name() + ".terms")
  }

  /// Sets the key's term, replacing its previous term. A nil term removes the key from the index.
  public mutating func set(_ term: Term?, for key: Key) throws {
    try remove(in: .under(key))
    guard let term else { return }
    try entries.insert(Pair(term, key))
    try terms.insert(Pair(key, term))
  }

  /// The first keys with this term.
  public func keys(for term: Term, limit: Int = .max) throws -> [Key] {
    try entries.rows(in: .under(term), limit: limit).map { $0.key.second }
  }

  /// The first keys whose terms are at most `term`, such as the keys whose deadline has passed.
  public func keys(through term: Term, limit: Int = .max) throws -> [Key] {
    try entries.rows(in: .firstParts(through: term), limit: limit).map { $0.key.second }
  }

  private mutating func remove(in range: KeyRange<Pair<Key, Term>>) throws {
    try terms.forEach(in: range) { entry, _ in
      try entries.remove(Pair(entry.second, entry.first))
      try terms.remove(entry)
    }
  }
}

extension Tables {
  /// An index of rows that belong to users. It takes two tables.
  public mutating func index<Term, Key>(_ name: @autoclosure () -> String) -> SecondaryIndex<Term, Key> {
    SecondaryIndex(name(), &self)
  }
}
