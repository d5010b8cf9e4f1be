import TallybookFeatureKit
import TallybookFeedsMessages
import TallybookFocusMessages
import TallybookFriendsMessages
import TallybookLeaderboardsMessages
import TallybookShows

/// The events that create notices, and the events that retract them.
extension Inboxes {
  /// The events that can create a notice, and so cause a push.
  static let sources: [any BookEvent.Type] = [
    FriendRequested.self, FriendshipFormed.self, CommentAdded.self, MessageSent.self, TrophyAwarded.self,
    RaffleDrawn.self, PomodoroCompleted.self, ReminderQueued.self, CommentApproved.self, PrizeAwarded.self,
    NoticeSent.self,
  ]

  static func foldOtherFeatures(_ on: Folds<Inboxes>) {
    foldFriends(on)
    foldFeeds(on)
    on(TrophyAwarded.self) { view, event, stamp in
      let notice = Notice(
        kind: .trophy, at: stamp.at, subject: event.show.rawValue, title: event.title, rank: event.rank)
      try view.add(notice, for: event.user, stamp)
    }
    on(AwardsRevoked.self) { view, event, _ in try view.retract(Topic(.trophy, event.show.rawValue)) }
    on(RaffleDrawn.self) { view, event, stamp in
      let notice = Notice(kind: .prize, at: stamp.at, subject: event.prize.rawValue, title: event.title)
      try view.add(notice, for: event.winner, stamp)
    }
    on(PrizeAwarded.self) { view, event, stamp in
      let notice = Notice(
        kind: .prize, at: stamp.at, subject: event.prize.rawValue, detail: event.show.rawValue,
        title: event.title)
      try view.add(notice, for: event.winner, stamp)
    }
    on(PrizeRevoked.self) { view, event, _ in try view.retract(Topic(.prize, event.prize.rawValue)) }
    on(RaffleVoided.self) { view, event, _ in try view.retract(Topic(.prize, event.prize.rawValue)) }
    on(PomodoroCompleted.self) { view, event, stamp in
      try view.add(
        Notice(kind: .pomodoro, at: stamp.at, subject: event.pomodoro.rawValue), for: event.user, stamp)
    }
  }

  private static func foldFriends(_ on: Folds<Inboxes>) {
    on(FriendRequested.self) { view, event, stamp in
      try view.requests.add(from: event.from, to: event.to)
      guard event.repeated != true else { return }
      try view.add(Notice(kind: .friendRequest, at: stamp.at, user: event.from), for: event.to, stamp)
    }
    on(FriendshipFormed.self) { view, event, stamp in
      for (asker, other) in [(event.user, event.other), (event.other, event.user)]
      where try view.requests.take(from: asker, to: other) {
        try view.add(Notice(kind: .friendAccepted, at: stamp.at, user: other), for: asker, stamp)
      }
    }
    on(FriendRequestDeclined.self) { view, event, _ in try view.requests.take(from: event.from, to: event.to)
    }
    on(FriendRequestCancelled.self) { view, event, _ in
      try view.requests.take(from: event.from, to: event.to)
      try view.retract(Topic(naming: event.from, to: event.to), only: .friendRequest)
    }
    on(UserBlocked.self) { view, event, _ in
      try view.retract(Topic(naming: event.other, to: event.user))
      try view.retract(Topic(naming: event.user, to: event.other))
    }
  }

  private static func foldFeeds(_ on: Folds<Inboxes>) {
    on(MessageSent.self) { view, event, stamp in
      try view.add(Notice(kind: .message, at: stamp.at, user: event.from), for: event.to, stamp)
    }
    on(CommentAdded.self) { view, event, stamp in
      guard let recipient = event.recipient else { return }
      let group: GroupID? = if case .group(let group) = event.feed { group } else { nil }
      let notice = Notice(
        kind: .comment, at: stamp.at, user: event.author, subject: event.post.rawValue,
        detail: event.comment.rawValue, group: group)
      try view.add(notice, for: recipient, stamp)
    }
    on(CommentApproved.self) { view, event, stamp in
      guard let recipient = event.recipient else { return }
      let notice = Notice(
        kind: .comment, at: stamp.at, user: event.author, subject: event.post.rawValue,
        detail: event.comment.rawValue)
      try view.add(notice, for: recipient, stamp)
    }
    on(CommentHeld.self) { view, event, _ in try view.retract(Topic(event.post, event.comment)) }
    on(CommentDeleted.self) { view, event, _ in try view.retract(Topic(event.post, event.comment)) }
    on(CommentHidden.self) { view, event, _ in try view.retract(Topic(event.post, event.comment)) }
    on(PostDeleted.self) { view, event, _ in try view.retract(Topic(event.post, nil)) }
    on(GroupRemoved.self) { view, event, _ in try view.retract(Topic(in: event.group)) }
  }
}

extension Topic {
  fileprivate init(_ post: PostID, _ comment: CommentID?) {
    self.init(.comment, post.rawValue, detail: comment?.rawValue)
  }
}

/// Open friend requests. They distinguish a requested friendship from an imported friendship.
struct PendingRequests {
  /// Stored in both directions. The value is whether the key's first user sent the request.
  private var ends: Table<Pair<UserID, UserID>, Bool>

  init(_ tables: inout Tables) { ends = tables.owned("requests") }

  mutating func add(from asker: UserID, to other: UserID) throws {
    try ends.put(true, at: Pair(asker, other))
    try ends.put(false, at: Pair(other, asker))
  }

  /// Whether there was such a request.
  @discardableResult
  mutating func take(from asker: UserID, to other: UserID) throws -> Bool {
    guard try ends[Pair(asker, other)] == true else { return false }
    try ends.remove(Pair(asker, other))
    try ends.remove(Pair(other, asker))
    return true
  }

  mutating func erase(_ user: UserID) throws {
    try ends.forEach(in: .under(user)) { key, _ in try ends.remove(Pair(key.second, user)) }
  }
}
