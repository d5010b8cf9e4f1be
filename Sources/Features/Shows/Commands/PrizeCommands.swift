import TallybookAccounts
import TallybookFeatureKit

extension AddPrize {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> AddedPrize {
    let image = try context.resolvePicture(image, field: "image")
    if let show { try context.agenda.existing(show) }
    let details = ShowPrize(
      prize: try context.prizes.entries.unused(prize, in: context), title: title, summary: summary,
      image: image, show: show, place: place)
    try details.validate()
    try context.usePicture(
      image, field: "image", at: PicturePlace("prize", details.prize), forCommunity: true)
    try context.emit(PrizeAdded(details: details))
    return AddedPrize(prize: details.prize)
  }
}

extension UpdatePrize {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    let image = try context.resolvePicture(image, field: "image")
    if let show = show?.value { try context.agenda.existing(show) }
    let old = try context.prizes.entries.existing(prize)
    let new = ShowPrize(
      prize: prize, title: title ?? old.title, summary: summary.replacing(old.summary),
      image: image.replacing(old.image), show: show.replacing(old.show), place: place.replacing(old.place))
    try new.validate()
    if (new.show, new.place) != (old.show, old.place) { try context.prizes.requireUndrawn(prize) }
    try context.usePicture(image?.value, field: "image", at: PicturePlace("prize", prize), forCommunity: true)
    if new != old { try context.emit(PrizeUpdated(details: new)) }
  }
}

extension RemovePrize {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try context.prizes.entries.existing(prize)
    try context.prizes.requireUndrawn(prize)
    try context.emit(PrizeRemoved(prize: prize))
  }
}

extension DrawRaffle {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> DrawnRaffle {
    let details = try context.prizes.entries.existing(prize)
    try context.agenda.scheduled(show)
    try context.prizes.requireUndrawn(prize)
    if let other = details.show, other != show {
      throw Refusal.conflict("other_show", "Prize '\(prize)' is kept for show '\(other)'.")
    }
    if let place = details.place {
      throw Refusal.conflict("for_a_place", "Prize '\(prize)' goes to place \(place), through show.award.")
    }
    let seed = String(hex: context.randomBytes(32))
    let (lowest, entrants) = try holderOfLowestTicket(seed: seed, in: context)
    guard let winner = lowest else {
      throw Refusal.conflict("no_entrants", "No member who may win is admitted to show '\(show)'.")
    }
    try context.emit(
      RaffleDrawn(
        show: show, prize: prize, title: details.title, winner: winner, seed: seed, entrants: entrants))
    return DrawnRaffle(winner: winner, seed: seed, entrants: entrants)
  }

  /// The entrant with the lowest ticket. Staff and banned users have no ticket.
  private func holderOfLowestTicket(seed: String, in context: Context) throws -> (UserID?, entrants: Int) {
    var lowest: (ticket: String, holder: UserID)?
    var entrants = 0
    for (key, _) in try context.agenda.audiences.rows(in: .under(show))
    where try context.accounts.existing(key.second).role == .member && !context.bans.contains(key.second) {
      let ticket = Draw.ticket(of: key.second, seed: seed)
      if lowest.map({ ticket < $0.ticket }) ?? true { lowest = (ticket, key.second) }
      entrants += 1
    }
    return (lowest?.holder, entrants)
  }
}

extension VoidRaffle {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    _ = try context.prizes.draw(of: prize)
    try context.emit(RaffleVoided(prize: prize))
  }
}

extension DecisionContext {
  /// Awards each prize that is set for a place to the user in that place. `winners` are in the order of the
  /// board.
  package func awardPrizes(of show: ShowID, to winners: [UserID?]) throws {
    for (prize, place) in try prizes.forPlaces(in: show) where place <= winners.count {
      guard let winner = winners[place - 1] else { continue }
      try emit(PrizeAwarded(show: show, prize: prize.prize, title: prize.title, winner: winner))
    }
  }

  package func revokePrizes(of show: ShowID) throws {
    for (prize, _) in try prizes.forPlaces(in: show) where try prizes.draws.contains(prize.prize) {
      try emit(PrizeRevoked(prize: prize.prize))
    }
  }
}

extension ShowPrize {
  fileprivate func validate() throws {
    guard place == nil || show != nil else {
      throw Refusal.invalid("missing_field", "Field 'place' needs a 'show'.")
    }
  }
}

extension Prizes {
  fileprivate func requireUndrawn(_ prize: PrizeID) throws {
    guard try !draws.contains(prize) else {
      throw Refusal.conflict(
        "already_drawn", "Prize '\(prize)' has been won. Send raffle.void or show.revoke-awards first.")
    }
  }
}
