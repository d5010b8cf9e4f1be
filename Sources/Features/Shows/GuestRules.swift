import TallybookAccounts
import TallybookFeatureKit

extension Context {
  /// Refuses a caller who is a guest of another show. If `show` is nil, it refuses every guest.
  package func checkGuest(isOf show: ShowID?) throws {
    guard try fact({ try $0.isOpenToCaller(show) }) else { throw Refusal.notForGuests }
  }

  /// Whether the caller is a guest of this show, or not a guest at all.
  package func isOpenToCaller(_ show: ShowID?) throws -> Bool {
    try caller.user.flatMap(guests.show(of:)).map { $0 == show?.rawValue } ?? true
  }

  /// Refuses if `user` is a guest of another show. If `show` is nil, it refuses every guest.
  package func checkMayTakePart(_ user: UserID, in show: ShowID?) throws {
    if try show == nil || guests.show(of: user) != show?.rawValue { try guests.checkIsMember(user) }
  }

  /// Whether the show ended so long ago that its guests are erased.
  package func haveGuestsExpired(of show: ShowID) throws -> Bool {
    try agenda.existing(show).ends.adding(days: 30) <= now
  }
}

extension DecisionContext {
  /// Erases at most 500 guests, since other commands wait meanwhile. The erasures share one commit and one purge.
  func eraseExpiredGuests() throws {
    var room = 500
    for show in try guests.showsWithGuests where try room > 0 && haveGuestsExpired(of: ShowID(show)) {
      let slice = try guests.first(room, of: show)
      for user in slice { try emit(UserErased(user: user)) }
      room -= slice.count
    }
  }
}
