import TallybookFeatureKit

extension Feature {
  /// Posts, comments and reactions, interest groups, direct messages, and their moderation.
  package static let feeds = Feature(
    .feeds, projections: [Feeds.self, Groups.self, Conversations.self],
    beforeErasure: { try $1.releaseGroups(of: $0) })
}
