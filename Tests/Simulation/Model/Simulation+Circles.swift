import Tallybook

/// Groups, messages and mutes.
extension Simulation {
  func changeGroup() throws {
    let user = someUser()
    guard let index = recent(of: model.groups.indices), random.chance(88) else {
      let command = CreateGroup(group: GroupID(index: model.groups.count), name: "Runners")
      if try accepts(command, as: .user(user), forbidden: model.isMuted(user, at: book.now)) {
        model.groups.append(Community.Group(founder: user, members: [user]))
      }
      return
    }
    let (id, group) = (GroupID(index: index), model.groups[index])
    let isStaff = model.isStaff(.user(user))
    let manages = isStaff || group.founder == user && !group.barred.contains(user)
    switch random.int(1...11) {
    case 1:
      let holdsOthers = model.authoredItems.indices.contains {
        model.authoredItems[$0].feed == .group(id) && !model.isGone($0)
          && model.authoredItems[$0].author != user
      }
      let mayRemove = isStaff || manages && !holdsOthers
      if try accepts(
        RemoveGroup(group: id), as: .user(user), notFound: group.isRemoved, forbidden: !mayRemove)
      {
        model.groups[index] = Community.Group(members: [], isRemoved: true)
        for post in model.authoredItems.indices where model.authoredItems[post].feed == .group(id) {
          model.inboxes.retract(.comment, about: post)
        }
      }
    case 2...4:
      if try accepts(LeaveGroup(group: id), as: .user(user), notFound: !group.members.contains(user)) {
        model.groups[index].remove(user)
      }
    case 5:
      let other = random.pick(model.users)
      if try accepts(
        BarFromGroup(group: id, user: other), as: .user(user), invalid: other == user,
        notFound: group.isRemoved,
        forbidden: !manages), model.groups[index].barred.insert(other).inserted
      {
        model.groups[index].remove(other)
      }
    default:
      if try accepts(
        JoinGroup(group: id), as: .user(user), notFound: group.isRemoved,
        forbidden: group.barred.contains(user)),
        !group.members.contains(user)
      {
        model.groups[index].members.append(user)
      }
    }
  }

  func message() throws {
    let (sender, user) = (someUser(), someRegular())
    guard
      try accepts(
        SendMessage(user: user, text: "Psst"), as: .user(sender), invalid: sender == user,
        notFound: !model.exists(user),
        forbidden: model.isBlocked(between: sender, user) || model.isMuted(sender, at: book.now))
    else { return }
    model.messages.append((sender, user, false))
    model.inboxes.add(.message, for: user, from: sender)
  }

  func readConversation() throws {
    let (reader, user) = (someRegular(), someUser())
    guard
      try accepts(
        ReadConversation(user: user), as: .user(reader), invalid: reader == user,
        notFound: !model.exists(user))
    else { return }
    for (index, message) in model.messages.enumerated() where (message.from, message.to) == (user, reader) {
      model.messages[index].isRead = true
    }
  }

  func muteOrUnmute() throws {
    let (user, until) = (someUser(), random.chance(70) ? book.now.adding(seconds: random.int(1...60)) : nil)
    let command: any Decidable = until.map { MuteUser(user: user, until: $0) } ?? UnmuteUser(user: user)
    if try acceptsFromStaff(command, notFound: !model.exists(user), operatorOnly: model.isStaff(.user(user)))
    {
      model.mutes[user] = until
    }
  }

  func compareCircles() throws {
    let groups = try book.query(GroupsQuery(limit: 1000)).items.sorted { $0.group.index < $1.group.index }
    let standing = model.groups.filter { !$0.isRemoved }
    try ensure(groups.map(\.founder), is: standing.map(\.founder))
    try ensure(groups.map(\.members), is: standing.map(\.members.count))
    for (group, wanted) in zip(groups, standing) {
      let members = try book.query(GroupMembersQuery(group: group.group, limit: 1000)).items
      try ensure(members.map(\.user), is: wanted.members.sorted())
    }
    try ensure(
      Set(book.query(MutesQuery(limit: 1000)).items.map(\.user)),
      is: Set(model.users.filter { model.isMuted($0, at: book.now) }))

    for user in model.users {
      let own = model.messages.reversed().filter { $0.from == user || $0.to == user }
      var seen: Set = [user]
      let partners = own.flatMap { [$0.from, $0.to] }.filter { seen.insert($0).inserted }
      let found = try book.query(ConversationsQuery(limit: 1000), as: .user(user)).items
      try ensure(found.map(\.user), is: partners)
      try ensure(
        found.map(\.unread), is: partners.map { other in own.count { $0.from == other && !$0.isRead } })
      guard let other = partners.first else { continue }
      try ensure(
        book.query(ConversationQuery(user: other, limit: 1000), as: .user(user)).items.map(\.author),
        is: own.filter { $0.from == other || $0.to == other }.map(\.from))
    }
  }
}
