import Tallybook

extension Workspace {
  /// Completes the prefix of a generated id. Returns the word unchanged if no id of this kind starts with it.
  ///
  /// Only generated ids such as ULIDs and UUIDs are completed. A chosen id such as `p1` may name a deleted
  /// post, and must not be completed to `p10`.
  ///
  /// - Parameters:
  ///   - word: What was typed.
  ///   - kind: The kind of id, as its shape names it.
  ///   - owner: The user whose items to search, for kinds of id that are scoped to a user.
  /// - Returns: The id.
  /// - Throws: A `Refusal` if several ids start with the word.
  func id(_ word: String, of kind: String, owner: () throws -> UserID? = { nil }) throws -> String {
    guard word.utf8.count >= 4, word.isSpelledAsGenerated, !word.isGeneratedID else { return word }
    let owner = try owner()
    let ids = try readyStore().views.read { views, _ in
      try views.ids(of: kind, beginningWith: word, owner: owner, limit: 6)
    }
    guard !ids.contains(word), ids.contains(where: \.isGeneratedID) else { return word }
    guard ids.count == 1 else {
      let list = ids.prefix(5).joined(separator: ", ") + (ids.count > 5 ? " and more" : "")
      throw Refusal.invalid(
        "ambiguous_id", "Several ids begin with \(word.quoted): \(list). Give more of it.")
    }
    return ids[0]
  }
}

extension String {
  private var isSpelledAsULID: Bool {
    first?.isNumber == true && utf8.allSatisfy("0123456789ABCDEFGHJKMNPQRSTVWXYZ".utf8.contains)
  }

  private var isHexadecimal: Bool { allSatisfy { $0.isASCII && $0.isHexDigit || $0 == "-" } }

  fileprivate var isSpelledAsGenerated: Bool { isSpelledAsULID || isHexadecimal }

  fileprivate var isGeneratedID: Bool {
    utf8.count == 26 && isSpelledAsULID || utf8.count >= 32 && isHexadecimal
  }
}

extension ViewState {
  /// The first matching ids, in order. It searches every table that is keyed by this kind, so features need
  /// no code for it.
  fileprivate func ids(of kind: String, beginningWith prefix: String, owner: UserID?, limit: Int) throws
    -> [String]
  {
    var ids = Set<String>()
    for (plan, table) in zip(catalog.tables, tables) {
      for head in Self.heads(before: kind, in: partsOf(plan.key), owner: owner) {
        var range = ByteRange(prefix: head + prefix.utf8)
        for _ in 0..<limit {
          var found: String?
          try transaction.scan(table, in: range) { key, _ in
            var reader = ByteReader(key, at: head.count)
            found = try String(key: &reader)
            return false
          }
          guard let found else { break }
          ids.insert(found)
          // Skip all rows of this id. In their keys, a zero byte follows the id.
          range.lower = head + found.utf8 + [1]
        }
      }
    }
    return Array(ids.sorted().prefix(limit))
  }

  /// The key prefixes that can precede the id. There are none unless every earlier part of the key can be enumerated:
  /// the owner, or an enum's cases.
  private static func heads(before kind: String, in parts: [any TableKey.Type], owner: UserID?) -> [[UInt8]] {
    var heads: [[UInt8]] = [[]]
    for part in parts {
      if part is any BookID.Type, [kind, kind + "id"].contains("\(part)".lowercased()) { return heads }
      let values =
        part == UserID.self ? owner.map { [$0.keyBytes] } : (part as? any CaseIterable.Type)?.keysOfCases
      heads = heads.flatMap { head in (values ?? []).map { head + $0 } }
    }
    return []
  }
}

private func partsOf(_ key: any TableKey.Type) -> [any TableKey.Type] {
  (key as? any KeyWithParts.Type)?.parts.flatMap(partsOf) ?? [key]
}

private protocol KeyWithParts {
  static var parts: [any TableKey.Type] { get }
}

extension Pair: KeyWithParts {
  fileprivate static var parts: [any TableKey.Type] { [First.self, Second.self] }
}

extension Triple: KeyWithParts {
  fileprivate static var parts: [any TableKey.Type] { [First.self, Second.self, Third.self] }
}

extension CaseIterable {
  fileprivate static var keysOfCases: [[UInt8]] { allCases.compactMap { ($0 as? any TableKey)?.keyBytes } }
}
