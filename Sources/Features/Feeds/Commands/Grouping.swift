import TallybookAccounts
import TallybookEngine

extension CreateGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> CreatedGroup {
    let founder = context.caller.user
    if let founder { try context.checkRoomForGroup(of: founder) }
    try context.checkNotMuted()
    let group = group ?? context.newID()
    guard try !context.groups.isTaken(group) else { throw Refusal.idTaken(group, field: "group") }
    try context.emit(GroupCreated(group: group, founder: founder, name: name, about: about))
    if let founder { try context.emit(GroupJoined(group: group, user: founder)) }
    return CreatedGroup(group: group)
  }
}

extension UpdateGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let old = try context.managed(group)
    try context.checkNotMuted()
    let update = GroupUpdated(group: group, name: name ?? old.name, about: about.replacing(old.about))
    if (update.name, update.about) != (old.name, old.about) { try context.emit(update) }
  }
}

extension RemoveGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    _ = try context.managed(group)
    try context.emit(GroupRemoved(group: group))
  }
}

extension JoinGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard try !context.groups.isMember(user, of: group) else { return }
    try context.checkRoomForGroup(of: user)
    try context.emit(GroupJoined(group: group, user: user))
  }
}

extension LeaveGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard try context.groups.isMember(user, of: group) else {
      throw Refusal.notFound("not_member", "You are no member of '\(group)'.")
    }
    try context.emit(GroupLeft(group: group, user: user))
  }
}

extension Context {
  /// The group, if the caller founded it or is staff.
  fileprivate func managed(_ id: GroupID) throws -> Group {
    let group = try groups.existing(id)
    guard try group.founder == caller.user || isStaff else {
      throw Refusal.forbidden("not_founder", "Only its founder and staff may change '\(id)'.")
    }
    return group
  }

  /// The bound keeps a timeline's merge small.
  fileprivate func checkRoomForGroup(of user: UserID) throws {
    guard try groups.memberships.count(in: .under(user)) < 1000 else {
      throw Refusal.tooLarge("too_many_groups", "A user may be in 1000 groups at most. Leave one first.")
    }
  }
}
