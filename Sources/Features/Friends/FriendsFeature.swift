import TallybookFeatureKit

extension Feature {
  /// Friendships, blocks, favorites and notes.
  package static let friends = Feature(.friends, projections: [FriendGraph.self, Contacts.self])
}
