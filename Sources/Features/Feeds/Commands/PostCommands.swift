import TallybookAccounts
import TallybookFeatureKit

extension PublishPost {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws -> PublishedPost {
    let image = try context.resolvePicture(image, field: "image")
    let byAttendee = try feed.isAttended(in: context)
    guard try byAttendee ? !feed.isClosed(in: context) : feed.takesPosts(in: context) else {
      throw Refusal.forbidden("feed_closed", "You may not post to '\(feed)' at this time.")
    }
    try context.checkNotMuted()
    if let post, try context.feeds.isTaken(post) { throw Refusal.idTaken(post, field: "post") }
    let post = post ?? context.newID()
    try context.usePicture(image, field: "image", at: PicturePlace("post", post), forCommunity: feed.isNews)
    let author = context.caller.user
    let held = try feed.holds("\(title ?? "") \(text)", in: context) ? true : nil
    try context.emit(
      PostPublished(
        post: post, feed: feed, author: author, owner: feed.isNews ? nil : author, byAttendee: byAttendee,
        text: text, title: title, image: image, held: held))
    return PublishedPost(post: post, held: held)
  }
}

extension EditPost {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let image = try context.resolvePicture(image, field: "image")
    let entry = try context.feeds.existing(post)
    try entry.checkEditable(in: context)
    if entry.feed.isNews, try !context.isStaff {
      throw Refusal.forbidden("feed_closed", "Only staff may edit news.")
    }
    // A user who was dismissed from a show or has left a group must not publish there by editing an old post.
    try entry.feed.checkReadable(in: context)
    try context.usePicture(
      image?.value, field: "image", at: PicturePlace("post", post), forCommunity: entry.feed.isNews)
    guard try !entry.feed.isClosed(in: context) else { throw Refusal.wallClosed }
    let old = entry.item
    let edit = PostEdited(
      post: post, owner: entry.feed.isNews ? nil : old.author, text: text,
      title: title.replacing(old.title), image: image.replacing(old.image))
    guard (edit.text, edit.title, edit.image) != (old.text, old.title, old.image) else { return }
    try context.emit(edit)
    if let author = old.author, try entry.feed.holds("\(edit.title ?? "") \(text)", in: context) {
      try context.emit(PostHeld(post: post, feed: entry.feed, author: author, byAttendee: old.byAttendee))
    }
  }
}

extension DeletePost {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    // An author may delete a post however many reactions it has.
    context.liftWorkLimit()
    let entry = try context.feeds.existing(post)
    try entry.checkDeletable(in: context)
    try context.emit(
      PostDeleted(
        post: post, feed: entry.feed, author: entry.item.author, byAttendee: entry.item.byAttendee,
        wasHidden: entry.isHidden, byMember: context.isStaff ? nil : true))
  }
}

extension ReactToPost {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let entry = try context.feeds.existing(post)
    try entry.checkTakesResponses(in: context)
    guard try context.feeds.reactions.reaction(of: user, to: entry.position) != reaction else { return }
    try context.emit(ReactedToPost(post: post, user: user, reaction: reaction))
  }
}
