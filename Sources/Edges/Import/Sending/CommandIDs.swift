import Tallybook
import TallybookLog

/// Derives each command's id from its row.
///
/// A book remembers ids forever, so a repeated row is a duplicate even if its item has since been changed or
/// deleted.
final class CommandIDs {
  private let store: Store
  private var latest: (user: UserID, pseudonyms: Pseudonyms)?

  init(store: Store) { self.store = store }

  /// An id for data that is not personal, such as a question or a pair of user ids.
  static func id(_ kind: String, of parts: [String]) -> String {
    let digest = Digest(of: Array(parts.map { "\($0.utf8.count):\($0)" }.joined().utf8))
    return kind + ":" + digest.withBytes { String(hex: $0.prefix(16)) }
  }

  /// An id for personal values. It is keyed with the user's key, so it cannot confirm a guessed value.
  func id(_ kind: String, of values: String, by user: UserID) throws -> String {
    guard let pseudonyms = latest?.user == user ? latest?.pseudonyms : try Pseudonyms(of: user, in: store)
    else {
      throw Refusal.unknown(user)
    }
    latest = (user, pseudonyms)
    return try kind + ":" + pseudonyms.id(for: kind + values)
  }

  /// Nil if the user has not used the id. Otherwise the position of its event, or a negative number if it had none.
  func claim(of id: String, by user: UserID) throws -> Int? {
    try store.read(as: Envelope(.operator)) { try $0.views.core.claims[Pair(CommandID(id), user.rawValue)] }
  }
}
