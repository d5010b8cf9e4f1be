import TallybookAccounts
import TallybookFeatureKit

extension AddSponsor {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> AddedSponsor {
    try requireLinks(["banner": [banner], "link": [link]])
    if let show { try context.agenda.existing(show) }
    let details = ShowSponsor(
      sponsor: try context.sponsors.unused(sponsor, in: context), name: name, banner: banner, link: link,
      show: show)
    try context.emit(SponsorAdded(details: details))
    return AddedSponsor(sponsor: details.sponsor)
  }
}

extension UpdateSponsor {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try requireLinks(["banner": [banner?.value], "link": [link?.value]])
    if let show = show?.value { try context.agenda.existing(show) }
    let old = try context.sponsors.existing(sponsor)
    let new = ShowSponsor(
      sponsor: sponsor, name: name ?? old.name, banner: banner.replacing(old.banner),
      link: link.replacing(old.link), show: show.replacing(old.show))
    if new != old { try context.emit(SponsorUpdated(details: new)) }
  }
}

extension RemoveSponsor {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try context.sponsors.existing(sponsor)
    try context.emit(SponsorRemoved(sponsor: sponsor))
  }
}
