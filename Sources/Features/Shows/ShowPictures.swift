import TallybookAccounts
import TallybookFeatureKit

// The pictures of the crew, the prizes and the sponsors belong to the community, and every user may see them.

extension Crew: PictureHolder {
  static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    guard place.kind == "crew" else { return nil }
    let member = try unlessRefused { try context.crew.existing(CrewID(place.id)) }
    return PictureStatus(isThere: member?.photo == reference, isShown: context.caller.user != nil)
  }
}

extension Prizes: PictureHolder {
  static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    guard place.kind == "prize" else { return nil }
    let prize = try unlessRefused { try context.prizes.entries.existing(PrizeID(place.id)) }
    var isShown = context.caller.user != nil
    if case .display(let show, results: true) = context.caller {
      isShown = try context.prizes.draws[PrizeID(place.id)]?.show.rawValue == show
    }
    return PictureStatus(isThere: prize?.image == reference, isShown: isShown)
  }
}

extension Sponsors: PictureHolder {
  static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    guard place.kind == "sponsor" else { return nil }
    let sponsor = try unlessRefused { try context.sponsors.existing(SponsorID(place.id)) }
    var isShown = context.caller.user != nil
    if case .display(let show, results: true) = context.caller {
      isShown = (sponsor?.show?.rawValue ?? show) == show
    }
    return PictureStatus(isThere: sponsor?.banner == reference, isShown: isShown)
  }
}
