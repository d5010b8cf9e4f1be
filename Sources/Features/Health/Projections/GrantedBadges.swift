import TallybookFeatureKit

/// The badges that a program has granted. Milestone badges are not stored, but computed from the days.
struct GrantedBadges: Projection {
  static let name = "granted-badges"
  static let version = 1

  struct Grant: Row {
    let title: String
    let date: LocalDate
  }

  /// By the user and the name of the badge.
  private(set) var grants: Table<Pair<UserID, String>, Grant>

  init(_ tables: inout Tables) { grants = tables.owned("grants") }

  static func fold(_ on: Folds<GrantedBadges>) {
    on(BadgeGranted.self) { view, event, _ in
      try view.grants.put(Grant(title: event.title, date: event.date), at: Pair(event.user, event.badge))
    }
  }

  func badges(of user: UserID) throws -> [HealthBadge] {
    try grants.rows(in: .under(user)).map {
      HealthBadge(badge: $0.key.second, title: $0.value.title, date: $0.value.date)
    }
  }
}

extension Context {
  var grantedBadges: GrantedBadges { view() }
}
