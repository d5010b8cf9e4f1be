/// The key of an element of a list, or of a superclass, spelled as Foundation's coders spell it.
struct PlaceKey: CodingKey {
  static let superclass = PlaceKey(place: nil)

  let intValue: Int?

  var stringValue: String { intValue.map { "Index \($0)" } ?? "super" }

  private init(place: Int?) { intValue = place }
  init?(intValue: Int) { self.intValue = intValue }
  init?(stringValue: String) { nil }

  static func index(_ index: Int) -> PlaceKey { PlaceKey(place: index) }
}
