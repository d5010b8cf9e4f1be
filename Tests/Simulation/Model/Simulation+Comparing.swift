import Tallybook

extension Simulation {
  func compare() throws {
    try compareFriends()
    try compareShows()
    try compareFeeds()
    try compareQuestions()
    try compareBoards()
    try compareCircles()
    try compareHealth()
    try compareFocus()
    try comparePlaces()
    try compareInboxes()
  }

  /// A board that has days and weeks, given each user's points by day.
  func compare(_ board: BoardID, with points: (UserID) -> [(date: LocalDate, points: Int)]) throws {
    let date = Zone.utc.date(at: book.now).advanced(by: random.int(-2...1))
    let spans: [(BoardPeriod, (LocalDate) -> Bool)] = [
      (.day, { $0 == date }), (.week, { ($0.ordinal + 3) / 7 == (date.ordinal + 3) / 7 }),
      (.all, { _ in true }),
    ]
    let earned = Dictionary(uniqueKeysWithValues: model.users.map { ($0, points($0)) })
    for (period, holds) in spans {
      let scores = earned.mapValues { $0.filter { holds($0.date) }.map(\.points).reduce(0, +) }.filter {
        $0.value != 0
      }
      let query = LeaderboardQuery(board: board, period: period, date: date, limit: 1000)
      let found = try book.query(query).items
      try ensure(
        Dictionary(found.map { ($0.user ?? "", $0.points) }, uniquingKeysWith: +), is: scores, "\(query)")
      try ensure(found.map(\.rank), is: scores.ranks.values.sorted(), "\(query)")
    }
  }

  private func compareFriends() throws {
    for user in model.users {
      let friends = try book.query(FriendsQuery(user: user, limit: 1000))
      try ensure(friends.items.map(\.user).sorted(), is: model.friends(of: user).sorted())
      let requests = try book.query(FriendRequestsQuery(), as: .user(user))
      try ensure(requests.total, is: model.requests.count { $0.last == user })
    }
  }

  private func compareShows() throws {
    try ensure(book.query(AgendaQuery()).total, is: model.shows.count { !$0.isCancelled })
    for (index, show) in model.shows.enumerated() {
      let attendees = try book.query(AttendeesQuery(show: ShowID(index: index), limit: 1000))
      try ensure(attendees.items.map(\.user), is: show.admitted.sorted())
      try ensure(attendees.total, is: show.admitted.count)
      let trophies = try book.query(TrophiesQuery(show: ShowID(index: index), limit: 1000)).items
      try ensure(
        Dictionary(uniqueKeysWithValues: trophies.map { ($0.user, $0.rank) }), is: show.trophies ?? [:])
    }
    let prizes = try book.query(PrizesQuery(limit: 1000)).items.sorted { $0.prize.index < $1.prize.index }
    try ensure(prizes.map(\.drawn), is: model.prizes.map(\.isDrawn))
    try ensure(prizes.map(\.winner), is: model.prizes.map(\.winner))
    for user in model.users {
      try ensure(
        book.query(TrophiesQuery(user: user)).total, is: model.shows.count { $0.trophies?[user] != nil })
    }
  }

  private func compareFeeds() throws {
    let visible = model.authoredItems.enumerated().filter { !model.isGone($0.offset) && !$0.element.isHidden }
    let feeds =
      [FeedID.news] + model.shows.indices.map { .wall(ShowID(index: $0)) } + model.users.map(FeedID.user)
      + model.groups.indices.map { .group(GroupID(index: $0)) }
    for feed in feeds where !model.isGone(feed) {
      let query = FeedQuery(feed, limit: 1000)
      let posts = visible.filter { $0.element.feed == feed && $0.element.parent == nil }.reversed()
      let found = try book.query(query).items
      try ensure(found.map(\.post.index), is: posts.map(\.offset))
      try ensure(found.map(\.author), is: posts.map(\.element.author))
      try ensure(found.map(\.likes), is: posts.map { $0.element.reactions.values.count { $0 == .like } })
      try ensure(
        found.map(\.comments), is: posts.map { post in visible.count { $0.element.parent == post.offset } })

      let reader = random.pick(model.users)
      guard model.mayRead(feed, reader) else {
        try ensure(book.refusal(query, as: .user(reader)), is: .forbidden)
        continue
      }
      let unblocked = posts.filter {
        model.isStaff(.user(reader)) || !model.isBlocked(reader, from: $0.element)
      }
      try ensure(book.query(query, as: .user(reader)).items.map(\.post.index), is: unblocked.map(\.offset))
    }
  }

  private func compareQuestions() throws {
    for (index, question) in model.questions.enumerated() where !question.isRemoved {
      let query = QuestionResultsQuery(question: QuestionID(index: index))
      let results = try book.query(query)
      try ensure(
        results.counts, is: (0...2).map { choice in question.answers.values.count { $0.choice == choice } })
      try ensure(results.correct, is: [question.correct])
      let reader = Caller.user(random.pick(model.users))
      try ensure(
        book.refusal(query, as: reader), is: (question.isClosed || model.isStaff(reader) ? nil : .forbidden))
    }
  }

  private func compareBoards() throws {
    try compare(.custom("karma")) { user in
      model.awards.filter { $0.board == .custom("karma") && $0.user == user }.map { ($0.date, $0.points) }
    }
    for board in model.boards {
      let (scores, ranks) = (model.scores(on: board), model.ranks(on: board))
      let order = (model.changes[board] ?? [:]).sorted {
        (-$0.value.points, $0.value.step, $0.key) < (-$1.value.points, $1.value.step, $1.key)
      }.map(\.key)
      let found = try book.query(LeaderboardQuery(board: board, limit: 1000)).items
      try ensure(found.map(\.user), is: order, "\(board)")
      try ensure(found.map(\.points), is: order.map { scores[$0] }, "\(board)")
      try ensure(found.map(\.rank), is: order.map { ranks[$0] }, "\(board)")

      let user = random.pick(model.users)
      try ensure(book.query(RankQuery(board: board, user: user)).rank, is: ranks[user])
      let history = try book.query(ScoreHistoryQuery(board: board, user: user, limit: 1000))
      try ensure(history.items.map(\.change).reduce(0, +), is: scores[user] ?? 0)
      let circle = try book.query(LeaderboardQuery(board: board, friends: true, limit: 1000), as: .user(user))
      try ensure(circle.items.map(\.user), is: order.filter((model.friends(of: user) + [user]).contains))
    }
  }
}
