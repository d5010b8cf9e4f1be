import TallybookAccounts
import TallybookFeatureKit
import TallybookFriends

extension CreateChallenge {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> CreatedChallenge {
    _ = try ClosedRange(from: from, to: to, orLast: 1, today: to)
    guard dailyTarget <= metric.bound else {
      throw Refusal.invalid(
        "bad_value", "Field 'dailyTarget' may be \(metric.bound) at most for \(metric.rawValue).")
    }
    let creator = audience == .friends ? try context.user() : context.caller.user
    try context.checkNotMuted()
    let id = challenge ?? context.newID()
    guard try !context.health.challenges.ids.contains(id) else {
      throw Refusal.idTaken(id, field: "challenge")
    }
    if let creator, try !context.isStaff,
      try context.health.challenges.challenges(runBy: creator).count >= ChallengeTables.limit
    {
      throw Refusal.tooLarge(
        "too_many_own_challenges",
        "A member may run \(ChallengeTables.limit) challenges at most. Remove or leave one first.")
    }
    try context.emit(
      ChallengeCreated(
        challenge: id, creator: creator, title: title, metric: metric, dailyTarget: dailyTarget, from: from,
        to: to, audience: audience))
    return CreatedChallenge(challenge: id)
  }
}

extension UpdateChallenge {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let old = try context.managed(challenge)
    guard try context.health.challenges.title(of: challenge) != title else { return }
    try context.checkNotMuted()
    try context.emit(ChallengeUpdated(challenge: challenge, creator: old.creator, title: title))
  }
}

extension RemoveChallenge {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // A challenge may have any number of members.
    context.liftWorkLimit()
    let creator = try context.managed(challenge).creator
    let members = context.health.challenges.members
    guard try context.isStaff || creator.flatMap({ try members.heir(to: $0, in: challenge, context) }) == nil
    else {
      throw Refusal.forbidden(
        "others_joined", "Only staff may remove a challenge that others have joined. Leave it instead.")
    }
    try context.emit(ChallengeRemoved(challenge: challenge))
  }
}

extension JoinChallenge {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    _ = try context.visible(challenge)
    guard try context.health.challenges.daysMet(by: user, in: challenge) == nil else { return }
    guard try context.health.challenges.membershipCounts.sum(user) < ChallengeTables.limit else {
      throw Refusal.tooLarge(
        "too_many_challenges",
        "A user may be in \(ChallengeTables.limit) challenges at most. Leave one first.")
    }
    try context.emit(ChallengeJoined(challenge: challenge, user: user))
  }
}

extension LeaveChallenge {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // A handover ranks every member again, and the work limit must not keep the creator from leaving.
    context.liftWorkLimit()
    let user = try context.user()
    let creator = try context.challenge(challenge).creator
    if try context.health.challenges.members.contains(user, in: challenge) {
      try context.emit(ChallengeLeft(challenge: challenge, user: user))
    } else if creator != user {
      throw Refusal.notFound("not_a_member", "You have not joined challenge '\(challenge)'.")
    }
    if creator == user { try context.handOver(challenge, from: user) }
  }
}

extension DecisionContext {
  func handOverChallenges(of user: UserID) throws {
    for id in try health.challenges.challenges(runBy: user) { try handOver(id, from: user) }
  }

  fileprivate func handOver(_ id: ChallengeID, from creator: UserID) throws {
    let book = health.challenges
    guard let challenge = try book.all[id], let heir = try book.members.heir(to: creator, in: id, self) else {
      return
    }
    let terms = challenge.terms
    try emit(
      ChallengeHandedOver(
        challenge: id, creator: heir, metric: terms.metric, dailyTarget: terms.dailyTarget, from: terms.from,
        to: terms.to, audience: challenge.audience))
  }
}

extension Context {
  func challenge(_ id: ChallengeID) throws -> Challenge {
    guard let challenge = try health.challenges.all[id] else {
      throw Refusal.notFound("unknown_challenge", "There is no challenge '\(id)'.")
    }
    return challenge
  }

  /// The challenge, if the caller is in its audience. A member keeps access after a block or the end of a
  /// friendship.
  func visible(_ id: ChallengeID) throws -> Challenge {
    let challenge = try challenge(id)
    guard let creator = challenge.creator, !speaks(for: creator),
      try !health.challenges.members.contains(user(), in: id)
    else { return challenge }
    guard try challenge.audience == .everyone || friends.areFriends(user(), creator) else {
      throw Refusal.forbidden("challenge_closed", "Challenge '\(id)' is for its creator's friends.")
    }
    if try !isStaff { try unblocked(creator) }
    return challenge
  }

  fileprivate func managed(_ id: ChallengeID) throws -> Challenge {
    let challenge = try challenge(id)
    guard try challenge.creator.map(speaks(for:)) == true || isStaff else {
      throw Refusal.forbidden("not_the_creator", "Only its creator and staff may change challenge '\(id)'.")
    }
    return challenge
  }
}
