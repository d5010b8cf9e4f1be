import Tallybook

extension Simulation {
  func schedule() throws {
    let command = ScheduleShow(
      show: ShowID(index: model.shows.count), title: "Live", starts: book.now,
      ends: book.now.adding(minutes: 90))
    guard try accepts(command, as: .operator) else { return }
    model.shows.append(Community.Show())
    for user in model.users where random.chance(70) { try admit(user, to: model.shows.count - 1) }
  }

  func cancel() throws {
    let show = random.int(0...model.shows.count - 1)
    guard try acceptsFromStaff(CancelShow(show: ShowID(index: show)), conflict: model.shows[show].isCancelled)
    else { return }
    model.shows[show].isCancelled = true
    if show == model.shows.count - 1 { try schedule() }
  }

  func admit() throws { try admit(someUser(), to: someShow()) }

  private func admit(_ user: UserID, to show: Int) throws {
    guard
      try acceptsFromStaff(
        AdmitToShow(show: ShowID(index: show), user: user), notFound: !model.exists(user),
        conflict: model.shows[show].isCancelled)
    else { return }
    model.shows[show].admitted.insert(user)
    model.shows[show].dismissed.remove(user)
  }

  func dismiss() throws {
    let (show, user) = (someShow(), someUser())
    guard
      try acceptsFromStaff(
        DismissFromShow(show: ShowID(index: show), user: user),
        notFound: !model.shows[show].admitted.contains(user))
    else { return }
    model.shows[show].admitted.remove(user)
    model.shows[show].dismissed.insert(user)
  }

  func awardPoints() throws {
    let (show, user, points) = (someShow(), someUser(), 5 * random.int(-2...3))
    let board = random.pick([BoardID.custom("karma"), .show(ShowID(index: show))])
    let time = book.now.adding(days: -random.int(0...2))
    guard
      try acceptsFromStaff(
        AwardPoints(board: board, user: user, points: points, reason: "Why not"), at: time,
        notFound: !model.exists(user),
        conflict: board != .custom("karma") && model.shows[show].dismissed.contains(user))
    else { return }
    model.awards.append((board, user, points, user.day(at: time)))
  }

  func award() throws {
    let (show, places) = (someShow(), random.int(1...3))
    let isAsking = model.questions.contains { $0.show == show && $0.isOpen }
    guard
      try acceptsFromStaff(
        AwardShow(show: ShowID(index: show), places: places),
        conflict: isAsking || model.shows[show].trophies != nil || model.shows[show].isCancelled)
    else { return }
    let trophies = model.ranks(on: .show(ShowID(index: show))).filter { $0.value <= places }
    model.shows[show].trophies = trophies
    for user in trophies.keys.sorted() { model.inboxes.add(.trophy, for: user, about: [show]) }
  }

  func revokeAwards() throws {
    let show = someShow()
    if try acceptsFromStaff(
      RevokeAwards(show: ShowID(index: show)), conflict: model.shows[show].trophies == nil)
    {
      model.shows[show].trophies = nil
      model.inboxes.retract(.trophy, about: show)
    }
  }

  /// The store draws the winner, so no later choice may depend on who it is.
  func raffle() throws {
    guard let index = recent(of: model.prizes.indices), random.chance(70) else {
      let command = AddPrize(prize: PrizeID(index: model.prizes.count), title: "A mug")
      if try acceptsFromStaff(command) { model.prizes.append(Community.Prize()) }
      return
    }
    let (prize, show, isDrawn) = (PrizeID(index: index), someShow(), model.prizes[index].isDrawn)
    let entrants = model.shows[show].admitted.filter { !model.isStaff(.user($0)) }
    if random.chance(30) {
      guard try acceptsFromStaff(VoidRaffle(prize: prize), notFound: !isDrawn) else { return }
      model.prizes[index] = Community.Prize()
      model.inboxes.retract(.prize, about: index)
    } else if try acceptsFromStaff(
      DrawRaffle(show: ShowID(index: show), prize: prize),
      conflict: isDrawn || entrants.isEmpty || model.shows[show].isCancelled)
    {
      let draw = try book.query(RaffleQuery(prize: prize))
      guard let winner = draw.winner, entrants.contains(winner), draw.entrants == entrants.count else {
        throw BrokenPromise("\(draw) is no draw among \(entrants)")
      }
      model.prizes[index] = Community.Prize(isDrawn: true, winner: winner)
      model.inboxes.add(.prize, for: winner, about: [index])
    }
  }
}
