import TallybookFeatureKit

/// Marks that users put on one another, such as blocks. Erasing either user removes the mark.
struct UserMarks<Value: TableValue> {
  private var marks: Table<Pair<UserID, UserID>, Value>
  private var reversed: KeySet<Pair<UserID, UserID>>
  private var given: Counter<UserID>
  private var received: Counter<UserID>

  init(_ name: String, _ tables: inout Tables) {
    marks = tables.table(name)
    reversed = tables.table(name + ".reversed")
    given = tables.table(name + ".given")
    received = tables.table(name + ".received")
  }

  subscript(from user: UserID, on other: UserID) -> Value? {
    get throws { try marks[Pair(user, other)] }
  }

  func count(on user: UserID) throws -> Int { try received.sum(user) }

  func count(from user: UserID) throws -> Int { try given.sum(user) }

  /// The users whom this user has marked, or who have marked this user.
  func partners(of user: UserID) throws -> Set<UserID> {
    let marked = try given.sum(user) == 0 ? [] : marks.rows(in: .under(user)).map(\.key.second)
    let markers = try received.sum(user) == 0 ? [] : reversed.rows(in: .under(user)).map(\.key.second)
    return Set(marked + markers)
  }

  /// A page of the marks that a user has set, in order of the marked user's id.
  func page<Item: CBORCoded>(
    _ query: some PagedQuery, from user: UserID, item: (UserID, Value) throws -> Item
  ) throws -> ResultPage<Item> {
    try query.page(of: marks, in: .under(user), total: given.sum(user)) { try item($0.second, $1) }
  }

  /// Sets a mark, or removes it if `value` is nil.
  mutating func put(_ value: Value?, from user: UserID, on other: UserID) throws {
    let step = try (value == nil ? 0 : 1) - (marks.contains(Pair(user, other)) ? 1 : 0)
    try marks.put(value, at: Pair(user, other))
    try reversed.put(value.map { _ in Present() }, at: Pair(other, user))
    try given.add(step, to: user)
    try received.add(step, to: other)
  }

  mutating func erase(_ user: UserID) throws {
    try marks.forEach(in: .under(user)) { key, _ in try put(nil, from: user, on: key.second) }
    try reversed.forEach(in: .under(user)) { key, _ in try put(nil, from: key.second, on: user) }
  }
}
