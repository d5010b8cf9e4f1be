import Tallybook

extension Simulation {
  func publish() throws {
    let (user, show) = (someUser(), someShow())
    let wall = FeedID.wall(ShowID(index: show))
    let group = recent(of: model.groups.indices).map { FeedID.group(GroupID(index: $0)) }
    let feed = random.pick([wall, wall, wall, wall, .news, .user(user), group ?? wall])
    let earns = feed == wall && model.attends(user, show)
    let isOpen =
      feed == group ? model.mayRead(feed, user) : earns || feed == .user(user) || model.isStaff(.user(user))
    // A burst now and then takes its author past the wall's cap.
    for _ in 1...(random.chance(5) ? 11 : 1) {
      let command = PublishPost(post: PostID(index: model.writings.count), feed: feed, text: "Hello")
      guard
        try accepts(
          command, as: .user(user), notFound: model.isGone(feed),
          forbidden: !isOpen || model.isMuted(user, at: book.now))
      else { return }
      model.writings.append(Community.Writing(feed: feed, author: user, worth: earns ? 10 : 0))
    }
  }

  func comment() throws {
    guard let post = somePost() else { return }
    let (user, feed) = (someUser(), model.writings[post].feed)
    let command = AddComment(
      comment: CommentID(index: model.writings.count), post: PostID(index: post), text: "Hi")
    guard try acceptsResponse(command, to: post, from: user, isMuted: model.isMuted(user, at: book.now))
    else { return }
    if let author = model.writings[post].author, author != user, !model.isBlocked(between: author, user) {
      model.inboxes.add(.comment, for: author, from: user, about: [post, model.writings.count])
    }
    let earns = if case .wall(let show) = feed { model.attends(user, show.index) } else { false }
    model.writings.append(Community.Writing(feed: feed, author: user, worth: earns ? 5 : 0, parent: post))
  }

  func react() throws {
    guard let post = somePost() else { return }
    let (user, reaction) = (someUser(), random.pick(PostReaction.allCases))
    if try acceptsResponse(ReactToPost(post: PostID(index: post), reaction: reaction), to: post, from: user) {
      model.writings[post].reactions[user] = reaction
    }
  }

  func delete() throws {
    guard let index = recent(of: model.writings.indices, last: 15) else { return }
    let writing = model.writings[index]
    let user = random.pick([writing.author ?? someUser(), someUser()])
    let command: any Decidable =
      writing.parent == nil
      ? DeletePost(post: PostID(index: index)) : DeleteComment(comment: CommentID(index: index))
    if try accepts(
      command, as: .user(user), notFound: model.isGone(index),
      forbidden: user != writing.author && !model.isStaff(.user(user)))
    {
      model.writings[index].isDeleted = true
      model.inboxes.retract(.comment, about: index)
    }
  }

  func hideOrRestore() throws {
    let hidden = model.writings.indices.filter { model.writings[$0].isHidden }
    let hides = random.chance(60)
    guard let index = hides ? recent(of: model.writings.indices, last: 15) : recent(of: hidden) else {
      return
    }
    let (post, comment) = (PostID(index: index), CommentID(index: index))
    let command: any Decidable =
      switch (hides, model.writings[index].parent) {
      case (true, nil): HidePost(post: post)
      case (true, _): HideComment(comment: comment)
      case (false, nil): RestorePost(post: post)
      case (false, _): RestoreComment(comment: comment)
      }
    guard try acceptsFromStaff(command, notFound: model.isGone(index)) else { return }
    model.writings[index].isHidden = hides
    if hides, model.writings[index].parent != nil { model.inboxes.retract(.comment, about: index) }
  }

  private func somePost() -> Int? {
    recent(of: model.writings.indices.filter { model.writings[$0].parent == nil }, last: 8)
  }

  private func acceptsResponse(
    _ command: some Decidable, to post: Int, from user: UserID, isMuted: Bool = false
  ) throws -> Bool {
    let feed = model.writings[post].feed
    let isOpen =
      if case .wall(let show) = feed { model.attends(user, show.index) || model.isStaff(.user(user)) } else {
        model.mayRead(feed, user)
      }
    return try accepts(
      command, as: .user(user), notFound: model.isGone(post),
      forbidden: !isOpen || isMuted || model.writings[post].isHidden
        || model.isBlocked(user, from: model.writings[post]))
  }
}
