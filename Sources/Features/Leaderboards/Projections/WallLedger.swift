import TallybookFeatureKit
import TallybookFeedsMessages
import TallybookShows

/// What attendees earn on the shows' walls.
struct WallLedger {
  /// An attendee's count packs two numbers: posts in the high 32 bits and comments in the low 32.
  static let post = 1 << 32
  static let comment = 1

  /// The points for a post and for a comment, and the cap on an attendee's total from both.
  struct Rates: Row, Equatable {
    var post = 10
    var comment = 5
    var cap = 100

    fileprivate func points(for count: Int) -> Int {
      min(count / WallLedger.post * post + count % WallLedger.post * comment, cap)
    }
  }

  /// Counts each attendee's visible posts and comments, even past the cap, so that a surplus item can make up
  /// for a deleted item.
  private var counts: Counter<Pair<UserID, ShowID>>
  private var contributors: SecondaryIndex<ShowID, Pair<UserID, ShowID>>
  private var rates: Table<ShowID, Rates>

  init(_ tables: inout Tables) {
    counts = tables.owned("wall.counts")
    contributors = tables.index("wall.contributors")
    rates = tables.table("wall.rates")
  }

  func rates(of show: ShowID) throws -> Rates { try rates[show] ?? Rates() }

  mutating func add(_ change: Int, for event: some Contribution) throws -> Credit? {
    guard event.byAttendee, case .wall(let show) = event.feed, let user = event.contributor else {
      return nil
    }
    let key = Pair(user, show)
    let before = try counts.sum(key)
    let after = before + change
    try counts.add(change, to: key)
    if before == 0 || after == 0 { try contributors.set(after == 0 ? nil : show, for: key) }
    let rates = try rates(of: show)
    return Credit(rates.points(for: after) - rates.points(for: before), to: user, in: show)
  }

  /// Sets new rates, and returns the point adjustments for what is already on the wall.
  mutating func change(to event: WallPointsSet) throws -> [Credit] {
    let (old, new) = (
      try rates(of: event.show), Rates(post: event.post, comment: event.comment, cap: event.cap)
    )
    try rates.put(new, at: event.show)
    return try contributors.keys(for: event.show).map { key in
      let count = try counts.sum(key)
      return Credit(new.points(for: count) - old.points(for: count), to: key.first, in: event.show)
    }
  }
}

/// An event that makes a post or a comment appear or disappear.
protocol Contribution: BookEvent {
  var feed: FeedID { get }
  var contributor: UserID? { get }
  /// Whether the author wrote the post or comment as an attendee.
  var byAttendee: Bool { get }
}

extension PostPublished: Contribution { var contributor: UserID? { author } }
extension PostRestored: Contribution { var contributor: UserID? { author } }
extension PostHidden: Contribution { var contributor: UserID? { author } }
extension PostDeleted: Contribution { var contributor: UserID? { author } }
extension CommentAdded: Contribution { var contributor: UserID? { author } }
extension CommentRestored: Contribution { var contributor: UserID? { author } }
extension CommentHidden: Contribution { var contributor: UserID? { author } }
extension CommentDeleted: Contribution { var contributor: UserID? { author } }
extension PostApproved: Contribution { var contributor: UserID? { author } }
extension PostHeld: Contribution { var contributor: UserID? { author } }
extension CommentApproved: Contribution { var contributor: UserID? { author } }
extension CommentHeld: Contribution { var contributor: UserID? { author } }
