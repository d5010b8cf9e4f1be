import TallybookFeatureKit

extension Context {
  /// Refuses unless the two users exist and differ.
  package func checkPair(_ user: UserID, _ other: UserID) throws {
    guard user != other else { throw Refusal.invalid("same_user", "Field 'user' must name somebody else.") }
    try existing(user)
    try existing(other)
  }
}
