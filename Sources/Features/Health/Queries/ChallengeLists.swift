import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension ChallengeQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ChallengeStanding> {
    let terms = try context.visible(challenge).terms
    let standings = try context.health.challenges.standings.visible(in: challenge, to: context)
    let page = try RankingPager(standings, anonymous: context.blockedUsers).page(
      after: after, limit: limitOrDefault, in: context)
    let items = page.rows.map { entry, member in
      let daysMet = entry.score - 1
      return ChallengeStanding(
        rank: entry.rank, user: member?.user, username: member?.username, daysMet: daysMet,
        completed: daysMet == (terms.from...terms.to).count, avatar: member?.avatar)
    }
    return ResultPage(items: items, total: page.total, next: page.next)
  }
}

extension ChallengesQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ListedChallenge> {
    let book = context.health.challenges
    if joinedOrDefault {
      let user = try context.user()
      let total = try book.membershipCounts.sum(user)
      return try page(of: book.memberships, in: .under(user), descending: true, total: total) { key, _ in
        try context.listed(key.third)
      }
    }
    let before = try after.map { (try $0.key() as Descending).value }
    var newest: [(key: Pair<String, Int>, value: ChallengeID)] = []
    let blocked = try context.openChallengesOfBlockedUsers()
    var total = -blocked.count
    for (list, size) in try context.challengeLists() where size > 0 {
      total += size
      newest += try book.lists.rows(
        in: .under(list, through: before), descending: true, limit: limitOrDefault + 2 + blocked.count
      ).filter { !blocked.contains($0.value) }
    }
    let page = try page(of: newest, by: { Descending($0.key.second) }, item: { try context.listed($0.value) })
    return ResultPage(items: page.items, total: total, next: page.next)
  }
}

extension Context {
  /// The lists that the caller may read, with their sizes.
  fileprivate func challengeLists() throws -> [(key: String, value: Int)] {
    let sizes = health.challenges.listSizes
    guard let user = caller.user else { return try sizes.rows(in: .all) }
    let lists = try [Challenge.openList, user.rawValue] + friends.friends(of: user).map(\.rawValue)
    return try lists.map { ($0, try sizes.sum($0)) }
  }

  /// Blocks do not apply to staff, since they moderate titles.
  fileprivate func openChallengesOfBlockedUsers() throws -> Set<ChallengeID> {
    let book = health.challenges
    let ids = try isStaff ? [] : blockedUsers.flatMap(book.challenges(runBy:))
    return Set(try ids.filter { try book.all[$0]?.audience == .everyone })
  }

  fileprivate func listed(_ id: ChallengeID) throws -> ListedChallenge {
    let challenge = try challenge(id)
    let terms = challenge.terms
    return try ListedChallenge(
      challenge: id, title: health.challenges.title(of: id), metric: terms.metric,
      dailyTarget: terms.dailyTarget,
      from: terms.from, to: terms.to, audience: challenge.audience, creator: challenge.creator,
      members: health.challenges.standings.visible(in: id, to: self).count(),
      daysMet: caller.user.flatMap { try health.challenges.daysMet(by: $0, in: id) })
  }
}
