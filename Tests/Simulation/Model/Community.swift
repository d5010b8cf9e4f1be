import Tallybook

/// A community as plain values. It keeps facts alone, and works every score and count out afresh.
struct Community {
  struct Show {
    var admitted: Set<UserID> = []
    var dismissed: Set<UserID> = []
    var isCancelled = false
    /// Each winner's rank; nil until the awards.
    var trophies: [UserID: Int]?
  }

  /// A post or a comment.
  struct AuthoredItem {
    let feed: FeedID
    var author: UserID?
    /// What it earns while it is neither hidden nor deleted.
    let worth: Int
    /// For a comment, the index of its post.
    var parent: Int?
    var isHidden = false
    var isDeleted = false
    var reactions: [UserID: PostReaction] = [:]
  }

  struct Question {
    let show: Int
    var correct: Int
    let seconds: Int
    var opened: Timestamp?
    var isClosed = false
    var isRemoved = false
    var answers: [UserID: (choice: Int, milliseconds: Int, grade: Int?)] = [:]

    var isUnopened: Bool { opened == nil && !isRemoved }
    var isAnswered: Bool { !answers.isEmpty && !isRemoved }
    var isOpen: Bool { opened != nil && !isClosed && !isRemoved }

    func points(of user: UserID) -> Int {
      guard let answer = answers[user] else { return 0 }
      if let grade = answer.grade { return grade }
      guard answer.choice == correct else { return 0 }
      if answer.milliseconds < 500 { return 1000 }
      return Int((1000 - Double(answer.milliseconds) / Double(2 * seconds)).rounded(.toNearestOrAwayFromZero))
    }
  }

  struct Group {
    var founder: UserID?
    /// The longest-standing first.
    var members: [UserID]
    var barred: Set<UserID> = []
    var isRemoved = false

    mutating func remove(_ user: UserID) {
      members.removeAll { $0 == user }
      if founder == user { founder = members.first ?? user }
    }
  }

  struct Prize {
    var isDrawn = false
    var winner: UserID?
  }

  /// Everyone who has registered, and the role of those who are not erased.
  var everyone: [UserID] = []
  var roles: [UserID: UserRole] = [:]
  var passwords: [UserID: String] = [:]
  /// From the one who asked or blocked, to the other.
  var requests: Set<[UserID]> = []
  var blocks: Set<[UserID]> = []
  var asked: [[UserID]: Timestamp] = [:]
  var friendships: Set<Set<UserID>> = []
  var shows: [Show] = []
  var authoredItems: [AuthoredItem] = []
  var questions: [Question] = []
  var awards: [(board: BoardID, user: UserID, points: Int, date: LocalDate)] = []
  var groups: [Group] = []
  var messages: [(from: UserID, to: UserID, isRead: Bool)] = []
  var mutes: [UserID: Timestamp] = [:]
  var prizes: [Prize] = []
  /// Nil where one was removed.
  var places: [(lat: Double, lon: Double)?] = []
  var diaries: [UserID: Diary] = [:]
  /// Thousandths of a point for a step, in the order in which they were set.
  var stepRates: [(from: LocalDate, rate: Int)] = []
  var desks: [UserID: Desk] = [:]
  var inboxes = Inboxes()
  /// The step at which each score last changed, which settles the order of a tie.
  private(set) var changes: [BoardID: [UserID: (points: Int, step: Int)]] = [:]

  var users: [UserID] { everyone.filter(exists) }
  var boards: [BoardID] { [.custom("karma")] + shows.indices.map { .show(ShowID(index: $0)) } }

  func exists(_ user: UserID) -> Bool { roles[user] != nil }

  func isStaff(_ caller: Caller) -> Bool { caller.user.map { roles[$0] == .organizer } ?? true }

  func attends(_ user: UserID, _ show: Int) -> Bool {
    shows[show].admitted.contains(user) && !shows[show].isCancelled
  }

  func friends(of user: UserID) -> [UserID] {
    users.filter { $0 != user && friendships.contains([user, $0]) }
  }

  /// Whether it has been deleted, by itself or with its post or group.
  func isGone(_ item: Int) -> Bool {
    authoredItems[item].isDeleted || isGone(authoredItems[item].feed)
      || authoredItems[item].parent.map(isGone) == true
  }

  func isGone(_ feed: FeedID) -> Bool {
    if case .group(let group) = feed { groups[group.index].isRemoved } else { false }
  }

  func isMuted(_ user: UserID, at time: Timestamp) -> Bool { time < mutes[user] ?? time }

  func isBlocked(between user: UserID, _ other: UserID) -> Bool {
    !blocks.isDisjoint(with: [[user, other], [other, user]])
  }

  /// Whether a block stands between the user and the author of a post that is not news.
  func isBlocked(_ user: UserID, from post: AuthoredItem) -> Bool {
    post.feed != .news && isBlocked(between: user, post.author ?? user)
  }

  func mayRead(_ feed: FeedID, _ user: UserID) -> Bool {
    switch feed {
    case .wall(let show): isStaff(.user(user)) || shows[show.index].admitted.contains(user)
    case .user(let owner): owner == user || friendships.contains([owner, user])
    case .group(let group): groups[group.index].members.contains(user)
    default: true
    }
  }

  /// The users who are on a board, with their points.
  func scores(on board: BoardID) -> [UserID: Int] {
    var scores: [UserID: Int] = [:]
    if case .show(let show) = board {
      for item in authoredItems where item.worth > 0 && !item.isHidden && !item.isDeleted {
        guard item.feed == .wall(show), let author = item.author else { continue }
        scores[author] = min(100, scores[author, default: 0] + item.worth)
      }
      for question in questions where question.isClosed && !question.isRemoved && question.show == show.index
      {
        for user in question.answers.keys { scores[user, default: 0] += question.points(of: user) }
      }
    }
    for award in awards where award.board == board { scores[award.user, default: 0] += award.points }
    let dismissed: Set<UserID> = if case .show(let show) = board { shows[show.index].dismissed } else { [] }
    return scores.filter { $0.value != 0 && exists($0.key) && !dismissed.contains($0.key) }
  }

  func ranks(on board: BoardID) -> [UserID: Int] { scores(on: board).ranks }

  mutating func noteScores(at step: Int) {
    for board in boards {
      let before = changes[board] ?? [:]
      changes[board] = [:]
      for (user, points) in scores(on: board) {
        changes[board]?[user] = before[user]?.points == points ? before[user] : (points, step)
      }
    }
  }

  mutating func erase(_ user: UserID) {
    (roles[user], mutes[user], diaries[user], desks[user]) = (nil, nil, nil, nil)
    inboxes.retract { $0.recipient == user || $0.sender == user }
    messages.removeAll { $0.from == user || $0.to == user }
    for group in groups.indices {
      groups[group].remove(user)
      if groups[group].founder == user { groups[group].founder = nil }
    }
    for prize in prizes.indices where prizes[prize].winner == user { prizes[prize].winner = nil }
    friendships = friendships.filter { !$0.contains(user) }
    requests = requests.filter { !$0.contains(user) }
    blocks = blocks.filter { !$0.contains(user) }
    for show in shows.indices {
      shows[show].admitted.remove(user)
      shows[show].trophies?[user] = nil
    }
    for question in questions.indices { questions[question].answers[user] = nil }
    for index in authoredItems.indices {
      authoredItems[index].reactions[user] = nil
      guard authoredItems[index].author == user else { continue }
      authoredItems[index].author = nil
      let isNews = authoredItems[index].feed == .news && authoredItems[index].parent == nil
      if !isNews { authoredItems[index].isDeleted = true }
    }
  }
}

/// The model names each thing by its place in an array.
extension BookID {
  init(index: Int) { self.init(String(index)) }

  var index: Int { Int(rawValue) ?? -1 }
}

extension UserID {
  /// At noon in UTC, a third of the users are in the next day.
  var offsetMinutes: Int { 60 * [0, 13, -8][index % 3] }

  func day(at time: Timestamp) -> LocalDate {
    LocalDate(ordinal: (time.milliseconds / 60_000 + offsetMinutes) / 1440)
  }
}

extension [UserID: Int] {
  var ranks: Self { mapValues { own in 1 + values.count { $0 > own } } }
}
