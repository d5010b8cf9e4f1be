import TallybookFeatureKit

extension PlaceQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> MapPlace { try context.atlas.existing(place) }
}

extension PlacesQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<MapPlace> {
    let total = try context.atlas.index.count(in: .world, Atlas.layer(for: nil))
    return try page(of: context.atlas.places, in: .all, total: total) { $1 }
  }
}
