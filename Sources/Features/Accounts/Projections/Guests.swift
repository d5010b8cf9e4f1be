import TallybookFeatureKit

/// The guests, who registered with only a name, and the show that each guest takes part in. A guest who
/// verifies an address becomes a member.
package struct Guests: Projection {
  package static let name = "guests"
  package static let version = 1

  private var shows: Table<UserID, String>
  private var byShow: KeySet<Pair<String, UserID>>
  private var counts: Counter<String>

  package init(_ tables: inout Tables) {
    shows = tables.table("shows")
    byShow = tables.table("by-show")
    counts = tables.table("counts")
  }

  package static func fold(_ on: Folds<Guests>) {
    on(UserRegistered.self) { guests, event, _ in
      guard let show = event.guestOf else { return }
      try guests.shows.put(show, at: event.user)
      try guests.byShow.insert(Pair(show, event.user))
      try guests.counts.add(1, to: show)
    }
    on(EmailVerified.self) { guests, event, _ in try guests.erase(event.user) }
  }

  package mutating func erase(_ user: UserID) throws {
    guard let show = try shows.take(user) else { return }
    try byShow.remove(Pair(show, user))
    try counts.add(-1, to: show)
  }

  package func contains(_ user: UserID) throws -> Bool { try shows.contains(user) }

  /// The id of the user's show, if they are a guest.
  package func show(of user: UserID) throws -> String? { try shows[user] }

  package var showsWithGuests: [String] {
    get throws { try counts.rows(in: .all).map(\.key) }
  }

  package func first(_ limit: Int, of show: String) throws -> [UserID] {
    try byShow.rows(in: .under(show), limit: limit).map(\.key.second)
  }

  /// Refuses if the user is a guest. Call it before involving a user in something that is only for members.
  package func checkIsMember(_ user: UserID) throws {
    guard try !contains(user) else {
      throw Refusal.conflict("is_guest", "User '\(user)' is a guest, who takes part in one show alone.")
    }
  }

  func refusal(of user: UserID, by access: Access) throws -> Refusal? {
    try !access.admitsGuests && contains(user) ? .notForGuests : nil
  }
}

extension Context {
  package var guests: Guests { view() }

  /// Whether the caller is a show's guest. Guests can send only the messages whose access is `anyone` or has
  /// `andGuests`.
  public var isGuest: Bool {
    get throws { try fact { try $0.caller.user.map($0.guests.contains) ?? false } }
  }
}

extension Refusal {
  package static let notForGuests = forbidden(
    "not_for_guests", "A guest takes part in their own show alone. guest.register makes them a member.")
}
