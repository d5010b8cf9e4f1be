import TallybookFeatureKit
import TallybookShows

extension FeedQuery {
  package static let access = Access.users.andGuests.andDisplays

  package func answer(in context: Context) throws -> ResultPage<FeedPost> {
    try context.checkDisplay(isOf: feed.wallShow)
    try feed.checkReadable(in: context)
    let reader = try Reader(context)
    return try page(
      of: reader.feeds.posts.shown, in: .under(feed), descending: true, total: reader.countPosts(in: feed)
    ) { key, post in reader.sees(post, in: feed) ? try reader.show(post, at: key) : nil }
  }
}

extension PostQuery {
  package static let access = Access.users.andGuests

  package func answer(in context: Context) throws -> FeedPost {
    let reader = try Reader(context)
    let entry = try reader.readable(post)
    return try reader.show(entry.item, at: entry.key)
  }
}

extension CommentsQuery {
  package static let access = Access.users.andGuests

  package func answer(in context: Context) throws -> ResultPage<PostComment> {
    let reader = try Reader(context)
    let entry = try reader.readable(post)
    return try page(
      of: reader.feeds.comments.shown, in: .under(entry.position),
      total: reader.countComments(on: entry.position)
    ) { _, comment in reader.sees(comment) ? try reader.show(comment) : nil }
  }
}
