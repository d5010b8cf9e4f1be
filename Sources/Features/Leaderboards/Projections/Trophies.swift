import TallybookFeatureKit
import TallybookShows

package struct Trophy: Row {
  let show: ShowID
  package let user: UserID
  package let rank: Int
  package let points: Int
  package let at: Timestamp
}

/// The trophies by show and by user, each in the order in which they were awarded.
package struct Trophies: Projection {
  package static let name = "trophies"
  package static let version = 1

  private(set) var awardedShows: KeySet<ShowID>
  private(set) var byShow: Table<Pair<ShowID, Int>, Trophy>
  private(set) var byUser: Table<Pair<UserID, Int>, Trophy>
  private(set) var showCounts: Counter<ShowID>
  private var userCounts: Counter<UserID>

  package init(_ tables: inout Tables) {
    awardedShows = tables.table("awarded-shows")
    byShow = tables.table("by-show")
    byUser = tables.owned("by-user")
    showCounts = tables.table("show-counts")
    userCounts = tables.owned("user-counts")
  }

  package static func fold(_ on: Folds<Trophies>) {
    on(ShowAwarded.self) { trophies, event, _ in try trophies.awardedShows.insert(event.show) }
    on(TrophyAwarded.self) { trophies, event, stamp in
      let trophy = Trophy(
        show: event.show, user: event.user, rank: event.rank, points: event.points, at: stamp.at)
      try trophies.set(trophy, at: stamp.position, isHeld: true)
    }
    on(AwardsRevoked.self) { trophies, event, _ in
      try trophies.awardedShows.remove(event.show)
      for (key, trophy) in try trophies.byShow.rows(in: .under(event.show)) {
        try trophies.set(trophy, at: key.second, isHeld: false)
      }
    }
  }

  package mutating func erase(_ user: UserID) throws {
    try byUser.forEach(in: .under(user)) { key, trophy in try set(trophy, at: key.second, isHeld: false) }
  }

  package func count(of user: UserID) throws -> Int { try userCounts.sum(user) }

  package func first(_ limit: Int, of show: ShowID) throws -> [Trophy] {
    try byShow.rows(in: .under(show), limit: limit).map(\.value)
  }

  private mutating func set(_ trophy: Trophy, at position: Int, isHeld: Bool) throws {
    try byShow.put(isHeld ? trophy : nil, at: Pair(trophy.show, position))
    try byUser.put(isHeld ? trophy : nil, at: Pair(trophy.user, position))
    try showCounts.add(isHeld ? 1 : -1, to: trophy.show)
    try userCounts.add(isHeld ? 1 : -1, to: trophy.user)
  }
}

extension Context {
  package var trophies: Trophies { view() }
}
