import TallybookFeatureKit

extension CrewMember: TableValue {}

/// The crew, with a list for the cast of each show.
struct Crew: Projection {
  static let name = "crew"
  static let version = 1

  private(set) var shelf: Shelf<CrewID, CrewMember>

  init(_ tables: inout Tables) { shelf = Shelf(of: "crew", &tables) }

  static func fold(_ on: Folds<Crew>) {
    on(CrewAdded.self) { crew, event, stamp in try crew.shelf.add(event.member, as: event.member.crew, stamp)
    }
    on(CrewUpdated.self) { crew, event, _ in try crew.shelf.update(event.member.crew) { $0 = event.member } }
    on(CrewRemoved.self) { crew, event, _ in try crew.shelf.remove(event.crew) }
    on(CrewCast.self) { crew, event, _ in try crew.shelf.file(event.crew, under: event.show.rawValue) }
    on(CrewUncast.self) { crew, event, _ in try crew.shelf.unfile(event.crew, from: event.show.rawValue) }
  }
}

extension Context {
  var crew: Shelf<CrewID, CrewMember> { (view() as Crew).shelf }
}
