/// A key that begins with the user to whom its row belongs.
public protocol OwnedKey: TableKey {}

extension UserID: OwnedKey {}
extension Pair: OwnedKey where First: OwnedKey {}
extension Triple: OwnedKey where First: OwnedKey {}

/// Hands a projection its tables. The catalog runs a projection's `init` once to learn what they are.
public struct Tables {
  let transaction: Transaction
  /// Nil while the tables are being declared.
  private let ids: [TableID]?
  private var next = 0
  private(set) var plans: [TablePlan] = []

  /// Placeholder tables that throw `error` when they are used.
  init(failingWith error: any Error = Malformed("a table was used outside a transaction")) {
    transaction = Transaction(failingWith: error)
    ids = nil
  }

  init(_ transaction: Transaction, ids: [TableID], from first: Int) {
    self.transaction = transaction
    self.ids = ids
    next = first
  }

  init(_ views: ViewState, from first: Int) { self.init(views.transaction, ids: views.tables, from: first) }

  /// A plain table. If it holds users' data, the projection must remove those rows in `erase(_:)`.
  public mutating func table<Key, Value>(_ name: @autoclosure () -> String) -> Table<Key, Value> {
    Table(take(TablePlan(name(), key: Key.self).holding(Value.self)), in: transaction)
  }

  /// - Parameter erase: Removes a user's rows, given a `Tables` that starts at this table.
  mutating func table<Key, Value>(
    _ name: @autoclosure () -> String, erase: @escaping (UserID, inout Tables) throws -> Void
  ) -> Table<Key, Value> {
    Table(take(TablePlan(name(), key: Key.self, erase: erase)), in: transaction)
  }

  /// A table whose keys begin with a user's id. The engine deletes a user's rows when that user is erased.
  public mutating func owned<Key: OwnedKey, Value>(_ name: @autoclosure () -> String) -> Table<Key, Value> {
    owned(name(), suspend: nil)
  }

  mutating func owned<Key: OwnedKey, Value>(_ name: @autoclosure () -> String, suspend: TablePlan.Suspend?)
    -> Table<Key, Value>
  {
    let id = take(
      TablePlan(name(), key: Key.self, suspend: suspend) { user, tables in
        try tables.transaction.removeAll(
          in: tables.take(TablePlan("", key: Key.self)), ByteRange(prefix: user.keyBytes))
      }.holding(Value.self))
    return Table(id, in: transaction)
  }

  /// Users' scores in groups. An erased user is removed from every group.
  package mutating func ranked<Group>(_ name: @autoclosure () -> String) -> RankedTable<Group> {
    typealias Ranks = RankedTable<Group>
    let standings = take(
      TablePlan(name() + ".standings", key: Pair<UserID, Group>.self) { user, tables in
        var ranked: Ranks = tables.ranked("")
        try ranked.remove(user.rawValue)
      })
    let order = take(TablePlan(name() + ".order", key: Triple<Group, Descending, Pair<Int, UserID>>.self))
    let counts = take(TablePlan(name() + ".counts", key: Triple<Group, Int, Int>.self))
    return Ranks(standings: standings, order: order, counts: counts, in: transaction)
  }

  /// A digest of the declared tables, which changes when their rows would be misread.
  ///
  /// - Throws: `UnsupportedType`, for a type that a row cannot hold.
  func layout() throws -> String {
    let lines = try plans.map { table in
      "\(table.name) \(table.erase != nil) \(table.key) \(try table.value?.layout() ?? "")"
    }
    return Digest(of: Array(lines.sorted().joined(separator: "\n").utf8)).description
  }

  private mutating func take(_ plan: @autoclosure () -> TablePlan) -> TableID {
    guard let ids else {
      plans.append(plan())
      return .placeholder
    }
    next += 1
    return ids[next - 1]
  }
}

/// What the engine knows of a table.
package struct TablePlan {
  typealias Suspend = (UserID, _ isSuspended: Bool, inout Tables) throws -> Void

  package private(set) var name: String
  package let key: any TableKey.Type
  /// Nil for a table whose value type is internal to the library.
  private(set) var value: (any TableValue.Type)?
  /// Applies a `Suspension`, given a `Tables` that starts at this table.
  let suspend: Suspend?
  /// Removes a user's rows, given a `Tables` that starts at this table.
  let erase: ((UserID, inout Tables) throws -> Void)?

  init(_ name: String, key: any TableKey.Type) { self.init(name, key: key, suspend: nil, erase: nil) }

  init(
    _ name: String, key: any TableKey.Type, suspend: Suspend? = nil,
    erase: ((UserID, inout Tables) throws -> Void)?
  ) {
    self.name = name
    self.key = key
    self.suspend = suspend
    self.erase = erase
  }

  func holding(_ value: any TableValue.Type) -> TablePlan {
    var plan = self
    plan.value = value
    return plan
  }

  func qualified(by projection: String) -> TablePlan {
    var plan = self
    plan.name = "\(projection).\(name)"
    return plan
  }
}
