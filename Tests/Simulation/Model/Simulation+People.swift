import Tallybook

extension Simulation {
  func register() throws {
    let user = UserID(index: random.chance(90) || model.everyone.isEmpty ? model.everyone.count : 0)
    // An address that is taken shows only after the user has been given a key, and two events.
    let holder = random.chance(10) ? model.users.first : nil
    let command = RegisterUser(
      user: user, username: user.name, email: "\((holder ?? user).name)@example.org",
      password: "the first one",
      homeZone: Zone(offsetMinutes: user.offsetMinutes), verified: true)
    // With a Cyrillic letter, it only looks like another's name.
    if let other = model.users.last, random.chance(10) {
      let lookalike = RegisterUser(username: other.name.replacing("a", with: "\u{430}"))
      _ = try accepts(lookalike, as: .operator, conflict: true)
    }
    guard try accepts(command, as: .operator, conflict: model.everyone.contains(user) || holder != nil) else {
      return
    }
    model.passwords[user] = command.password
    model.inboxes.open(for: user)
    model.everyone.append(user)
    model.roles[user] = .member
  }

  func setRole() throws {
    let (user, role) = (someUser(), random.pick([UserRole.member, .organizer]))
    guard try accepts(SetUserRole(user: user, role: role), as: .operator, notFound: !model.exists(user))
    else {
      return
    }
    model.roles[user] = role
  }

  func changePassword() throws {
    let (user, password) = (someUser(), "password \(random.int(1...3))")
    let current = somePassword(of: user)
    if try accepts(
      ChangePassword(current: current, password: password), as: .user(user),
      forbidden: current != model.passwords[user])
    {
      model.passwords[user] = password
    }
  }

  func logIn() throws {
    let user = someUser()
    let password = somePassword(of: user)
    _ = try accepts(
      OpenLogin(login: user.name, password: password), as: .operator,
      forbidden: !model.exists(user) || password != model.passwords[user])
  }

  private func somePassword(of user: UserID) -> String {
    (random.chance(80) ? model.passwords[user] : nil) ?? "password 1"
  }

  func erase() throws {
    guard model.users.count > 3 else { return }
    let user = someUser()
    let actor = random.chance(80) ? user : someUser()
    if try accepts(
      EraseUser(user: user), as: .user(actor), notFound: !model.exists(user), forbidden: actor != user)
    {
      model.erase(user)
      book.erased.append((user, user.name))
    }
  }

  func requestFriend() throws {
    let (actor, user) = (someUser(), someUser())
    guard
      try accepts(
        RequestFriend(user: user), as: .user(actor), invalid: actor == user, notFound: !model.exists(user),
        forbidden: model.isBlocked(between: actor, user),
        conflict: model.requests.contains([actor, user]) || model.friendships.contains([actor, user]))
    else { return }
    model.requests.insert([actor, user])
    let crosses = model.requests.contains([user, actor])
    if !crosses {
      let isRepeat = model.asked.updateValue(book.now, forKey: [actor, user]).map {
        book.now < $0.adding(days: 7)
      }
      if isRepeat != true { model.inboxes.add(.friendRequest, for: user, from: actor) }
    }
    if try crosses || (random.chance(60) && accepts(AcceptFriend(user: actor), as: .user(user))) {
      model.requests.subtract([[actor, user], [user, actor]])
      model.friendships.insert([actor, user])
      (model.asked[[actor, user]], model.asked[[user, actor]]) = (nil, nil)
      model.inboxes.add(.friendAccepted, for: crosses ? user : actor, from: crosses ? actor : user)
    }
  }

  func removeFriend() throws {
    let actor = someUser()
    let user = random.pick(model.friends(of: actor) + [someUser()])
    let areFriends = model.friendships.contains([actor, user])
    if try actor != user && accepts(RemoveFriend(user: user), as: .user(actor), notFound: !areFriends) {
      model.friendships.remove([actor, user])
    }
  }

  func blockOrUnblock() throws {
    let (actor, user) = (someUser(), someUser())
    if model.blocks.contains([actor, user]) {
      if try accepts(UnblockUser(user: user), as: .user(actor)) { model.blocks.remove([actor, user]) }
    } else if try accepts(
      BlockUser(user: user), as: .user(actor), invalid: actor == user, notFound: !model.exists(user))
    {
      if model.blocks.insert([actor, user]).inserted {
        model.inboxes.retract { Set([$0.recipient, $0.sender]) == [actor, user] }
      }
      model.friendships.remove([actor, user])
      model.requests.subtract([[actor, user], [user, actor]])
    }
  }
}

extension UserID {
  /// No user's name is a part of another's, so that a search of the files finds only theirs.
  fileprivate var name: String { "name\(self)x" }
}
