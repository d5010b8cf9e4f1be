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
      let command = PublishPost(post: PostID(index: model.authoredItems.count), feed: feed, text: "Hello")
      guard
        try accepts(
          command, as: .user(user), notFound: model.isGone(feed),
          forbidden: !isOpen || model.isMuted(user, at: book.now))
      else { return }
      model.authoredItems.append(Community.AuthoredItem(feed: feed, author: user, worth: earns ? 10 : 0))
    }
  }

  func comment() throws {
    guard let post = somePost() else { return }
    let (user, feed) = (someUser(), model.authoredItems[post].feed)
    let command = AddComment(
      comment: CommentID(index: model.authoredItems.count), post: PostID(index: post), text: "Hi")
    guard try acceptsResponse(command, to: post, from: user, isMuted: model.isMuted(user, at: book.now))
    else { return }
    if let author = model.authoredItems[post].author, author != user, !model.isBlocked(between: author, user)
    {
      model.inboxes.add(.comment, for: author, from: user, about: [post, model.authoredItems.count])
    }
    let earns = if case .wall(let show) = feed { model.attends(user, show.index) } else { false }
    model.authoredItems.append(
      Community.AuthoredItem(feed: feed, author: user, worth: earns ? 5 : 0, parent: post))
  }

  func react() throws {
    guard let post = somePost() else { return }
    let (user, reaction) = (someUser(), random.pick(PostReaction.allCases))
    if try acceptsResponse(ReactToPost(post: PostID(index: post), reaction: reaction), to: post, from: user) {
      model.authoredItems[post].reactions[user] = reaction
    }
  }

  func delete() throws {
    guard let index = recent(of: model.authoredItems.indices, last: 15) else { return }
    let item = model.authoredItems[index]
    let user = random.pick([item.author ?? someUser(), someUser()])
    let command: any Decidable =
      item.parent == nil
      ? DeletePost(post: PostID(index: index)) : DeleteComment(comment: CommentID(index: index))
    if try accepts(
      command, as: .user(user), notFound: model.isGone(index),
      forbidden: user != item.author && !model.isStaff(.user(user)))
    {
      model.authoredItems[index].isDeleted = true
      model.inboxes.retract(.comment, about: index)
    }
  }

  func hideOrRestore() throws {
    let hidden = model.authoredItems.indices.filter { model.authoredItems[$0].isHidden }
    let hides = random.chance(60)
    guard let index = hides ? recent(of: model.authoredItems.indices, last: 15) : recent(of: hidden) else {
      return
    }
    let (post, comment) = (PostID(index: index), CommentID(index: index))
    let command: any Decidable =
      switch (hides, model.authoredItems[index].parent) {
      case (true, nil): HidePost(post: post)
      case (true, _): HideComment(comment: comment)
      case (false, nil): RestorePost(post: post)
      case (false, _): RestoreComment(comment: comment)
      }
    guard try acceptsFromStaff(command, notFound: model.isGone(index)) else { return }
    model.authoredItems[index].isHidden = hides
    if hides, model.authoredItems[index].parent != nil { model.inboxes.retract(.comment, about: index) }
  }

  private func somePost() -> Int? {
    recent(of: model.authoredItems.indices.filter { model.authoredItems[$0].parent == nil }, last: 8)
  }

  private func acceptsResponse(
    _ command: some Decidable, to post: Int, from user: UserID, isMuted: Bool = false
  ) throws -> Bool {
    let feed = model.authoredItems[post].feed
    let isOpen =
      if case .wall(let show) = feed { model.attends(user, show.index) || model.isStaff(.user(user)) } else {
        model.mayRead(feed, user)
      }
    return try accepts(
      command, as: .user(user), notFound: model.isGone(post),
      forbidden: !isOpen || isMuted || model.authoredItems[post].isHidden
        || model.isBlocked(user, from: model.authoredItems[post]))
  }
}
