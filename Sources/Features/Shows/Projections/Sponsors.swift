import TallybookFeatureKit

extension ShowSponsor: TableValue {}

/// The sponsors. Each is on its show's list, or on the list that all shows share.
struct Sponsors: Projection {
  static let name = "sponsors"
  static let version = 1

  private(set) var entries: OrderedTable<SponsorID, ShowSponsor>

  init(_ tables: inout Tables) { entries = OrderedTable(of: "sponsor", &tables) }

  static func fold(_ on: Folds<Sponsors>) {
    on(SponsorAdded.self) { sponsors, event, stamp in
      try sponsors.entries.add(event.details, as: event.details.sponsor, stamp)
      try sponsors.entries.file(event.details.sponsor, under: event.details.show.list)
    }
    on(SponsorUpdated.self) { sponsors, event, _ in
      try sponsors.entries.update(event.details.sponsor) { $0 = event.details }
      try sponsors.entries.move(event.details.sponsor, to: event.details.show.list)
    }
    on(SponsorRemoved.self) { sponsors, event, _ in try sponsors.entries.remove(event.sponsor) }
  }
}

extension Context {
  var sponsors: OrderedTable<SponsorID, ShowSponsor> { (view() as Sponsors).entries }
}
