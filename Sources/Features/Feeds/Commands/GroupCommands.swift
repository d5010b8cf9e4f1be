import TallybookAccounts
import TallybookFeatureKit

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
    let (name, about) = (name ?? old.name, about.replacing(old.about))
    let (renamed, described) = (name != old.name, about != old.about)
    guard renamed || described else { return }
    try context.emit(
      GroupUpdated(
        group: group, name: renamed ? name : nil, about: described ? about : nil, author: context.caller.user,
        renamed: renamed, described: described))
  }
}

extension RemoveGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // Removing a group removes every membership, and a group may have any number of members.
    context.liftWorkLimit()
    _ = try context.managed(group)
    let isStaff = try context.isStaff
    guard try isStaff || context.feeds.holdsOnlyItems(by: context.user(), in: .group(group)) else {
      throw Refusal.forbidden(
        "holds_others_posts", "Only staff may remove a group that holds what others wrote. Leave it instead.")
    }
    try context.emit(GroupRemoved(group: group, byMember: isStaff ? nil : true))
  }
}

extension JoinGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard try !context.groups.isMember(user, of: group) else { return }
    guard try !context.groups.barred.contains(Pair(group, user)) else {
      throw Refusal.forbidden("barred", "You are barred from '\(group)'.")
    }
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
    try context.remove(user, from: group)
  }
}

extension RemoveGroupMember {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    _ = try context.managed(group)
    guard try context.groups.isMember(context.existing(user), of: group) else {
      throw Refusal.notFound("not_member", "'\(user)' is no member of '\(group)'.")
    }
    try context.remove(user, from: group)
  }
}

extension BarFromGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    guard user != context.caller.user else {
      throw Refusal.invalid("same_user", "Field 'user' must name somebody else.")
    }
    _ = try context.managed(group)
    guard try !context.groups.barred.contains(Pair(group, context.existing(user))) else { return }
    try context.remove(user, from: group)
    try context.emit(BarredFromGroup(group: group, user: user))
  }
}

extension UnbarFromGroup {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    _ = try context.managed(group)
    guard try context.groups.barred.contains(Pair(group, context.existing(user))) else { return }
    try context.emit(UnbarredFromGroup(group: group, user: user))
  }
}

extension DecisionContext {
  /// Hands over the groups of a user who is about to be erased. Also replaces the group names and
  /// descriptions that the user wrote and that the log stores unencrypted.
  func releaseGroups(of user: UserID) throws {
    for (id, group) in try groups.groups(shapedBy: user) {
      try handOver(id, from: user)
      let renamed = group.nameAuthor == user && !group.isNameSealed
      let described = group.aboutAuthor == user && !group.isAboutSealed && group.about != nil
      guard renamed || described else { continue }
      try emit(
        GroupUpdated(group: id, name: renamed ? Group.untitled : nil, renamed: renamed, described: described))
    }
  }

  fileprivate func remove(_ user: UserID, from group: GroupID) throws {
    if try groups.isMember(user, of: group) { try emit(GroupLeft(group: group, user: user)) }
    try handOver(group, from: user)
  }

  private func handOver(_ group: GroupID, from user: UserID) throws {
    guard try groups.existing(group).founder == user,
      let heir = try groups.memberships.heir(to: user, in: group, self)
    else { return }
    try emit(GroupHandedOver(group: group, founder: heir))
  }
}

extension Context {
  /// The group, if the caller is staff, or is the group's founder and not barred from it.
  func managed(_ id: GroupID) throws -> Group {
    let group = try groups.existing(id)
    guard try isStaff || group.founder == caller.user && !groups.barred.contains(Pair(id, user())) else {
      throw Refusal.forbidden("not_founder", "Only its founder and staff may change '\(id)'.")
    }
    return group
  }

  /// Limits a user's groups, since the timeline merges the feeds of all of them.
  fileprivate func checkRoomForGroup(of user: UserID) throws {
    guard try groups.groups(of: user).count < 1000 else {
      throw Refusal.tooLarge("too_many_groups", "A user may be in 1000 groups at most. Leave one first.")
    }
  }
}
