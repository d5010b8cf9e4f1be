import TallybookAccounts
import TallybookFeatureKit

struct Group: Row {
  /// Replaces a name whose author has been erased.
  static let untitled = "Untitled group"

  var name: String
  var about: String?
  var founder: UserID?
  var members = 0
  /// The authors of the name and the description. Each text is removed when its author is erased.
  var nameAuthor: UserID?
  var aboutAuthor: UserID?
  /// False if the text came from a version 1 event, which stored it unencrypted. A replay would restore that
  /// text after an erasure, so the erasure emits an event that replaces it.
  var isNameSealed: Bool
  var isAboutSealed: Bool
}

/// Interest groups, their members, and who is barred from each.
struct Groups: Projection {
  static let name = "groups"
  static let version = 3

  private(set) var groups: Table<GroupID, Group>
  /// For listing the members by id.
  private(set) var members: KeySet<Pair<GroupID, UserID>>
  private(set) var memberships: Memberships<GroupID>
  private(set) var barred: KeySet<Pair<GroupID, UserID>>
  private var bars: KeySet<Pair<UserID, GroupID>>
  /// The groups that each user has ever run or edited.
  private var shaped: KeySet<Pair<UserID, GroupID>>
  private var removed: KeySet<GroupID>
  private var totals: Counter<String>

  init(_ tables: inout Tables) {
    groups = tables.table("groups")
    members = tables.table("members")
    memberships = Memberships("memberships", &tables)
    barred = tables.table("barred")
    bars = tables.table("bars")
    shaped = tables.owned("shaped")
    removed = tables.table("removed")
    totals = tables.table("totals")
  }

  static func fold(_ on: Folds<Groups>) {
    on(GroupCreated.self) { view, event, stamp in
      let group = Group(
        name: stamp.isBlank ? Group.untitled : event.name, about: event.about, founder: event.founder,
        nameAuthor: event.founder,
        aboutAuthor: event.founder, isNameSealed: event.unsealed != true,
        isAboutSealed: event.unsealed != true)
      try view.groups.put(group, at: event.group)
      try view.totals.add(1, to: "groups")
      if let founder = event.founder { try view.shaped.insert(Pair(founder, event.group)) }
    }
    on(GroupUpdated.self) { view, event, _ in
      try view.groups.update(event.group) { group in
        // A version 1 event holds both texts, and may not name their author.
        let isSealed = event.renamed != nil
        let author = event.author ?? (isSealed ? nil : group.founder)
        if event.renamed ?? (group.name != event.name) {
          (group.name, group.nameAuthor, group.isNameSealed) = (
            event.name ?? Group.untitled, author, isSealed
          )
        }
        if event.described ?? (group.about != event.about) {
          (group.about, group.aboutAuthor, group.isAboutSealed) = (event.about, author, isSealed)
        }
      }
      if let author = event.author { try view.shaped.insert(Pair(author, event.group)) }
    }
    on(GroupHandedOver.self) { view, event, _ in
      try view.groups.update(event.group) { $0.founder = event.founder }
      try view.shaped.insert(Pair(event.founder, event.group))
    }
    on(GroupRemoved.self) { view, event, _ in
      for member in try view.memberships.bySeniority(in: event.group) {
        try view.remove(member.user, from: event.group)
      }
      for (key, _) in try view.barred.rows(in: .under(event.group)) {
        try view.setBarred(false, key.second, from: event.group)
      }
      try view.groups.remove(event.group)
      try view.removed.insert(event.group)
      try view.totals.add(-1, to: "groups")
    }
    on(GroupJoined.self) { view, event, stamp in
      try view.members.insert(Pair(event.group, event.user))
      try view.memberships.add(event.user, to: event.group, stamp)
      try view.groups.update(event.group) { $0.members += 1 }
    }
    on(GroupLeft.self) { view, event, _ in try view.remove(event.user, from: event.group) }
    on(BarredFromGroup.self) { view, event, _ in try view.setBarred(true, event.user, from: event.group) }
    on(UnbarredFromGroup.self) { view, event, _ in try view.setBarred(false, event.user, from: event.group) }
  }

  mutating func erase(_ user: UserID) throws {
    for group in try groups(of: user) { try remove(user, from: group) }
    try bars.forEach(in: .under(user)) { key, _ in try setBarred(false, user, from: key.second) }
    for (id, _) in try groups(shapedBy: user) {
      try groups.update(id) { group in
        if group.nameAuthor == user, group.isNameSealed { group.name = Group.untitled }
        if group.aboutAuthor == user, group.isAboutSealed { group.about = nil }
        for role in [\Group.founder, \.nameAuthor, \.aboutAuthor] where group[keyPath: role] == user {
          group[keyPath: role] = nil
        }
      }
    }
  }

  var count: Int {
    get throws { try totals.sum("groups") }
  }

  func isTaken(_ group: GroupID) throws -> Bool { try groups.contains(group) || removed.contains(group) }

  @discardableResult
  func existing(_ id: GroupID) throws -> Group {
    guard let group = try groups[id] else {
      throw Refusal.notFound("unknown_group", "There is no group '\(id)'.")
    }
    return group
  }

  /// Throws if the group does not exist.
  func isMember(_ user: UserID, of group: GroupID) throws -> Bool {
    try existing(group)
    return try members.contains(Pair(group, user))
  }

  /// The user's groups in order of id, 1,000 at most.
  func groups(of user: UserID) throws -> [GroupID] { try memberships.joined(by: user) }

  /// The groups that the user may be the founder of, or whose name or description the user may have written.
  func groups(shapedBy user: UserID) throws -> [(id: GroupID, group: Group)] {
    try shaped.rows(in: .under(user)).compactMap { key, _ in try groups[key.second].map { (key.second, $0) } }
  }

  private mutating func remove(_ user: UserID, from group: GroupID) throws {
    try members.remove(Pair(group, user))
    try memberships.remove(user, from: group)
    try groups.update(group) { $0.members -= 1 }
  }

  private mutating func setBarred(_ isBarred: Bool, _ user: UserID, from group: GroupID) throws {
    try barred.put(isBarred ? Present() : nil, at: Pair(group, user))
    try bars.put(isBarred ? Present() : nil, at: Pair(user, group))
  }
}

extension Context {
  var groups: Groups { view() }
}
