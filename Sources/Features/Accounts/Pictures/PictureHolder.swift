import TallybookFeatureKit

/// Something that can show a picture, such as a post.
package struct PicturePlace: CustomStringConvertible {
  package let kind: String
  package let id: String

  package init(_ kind: String, _ id: some BookID) { (self.kind, self.id) = (kind, id.rawValue) }

  init(_ text: String) {
    let (kind, id) = text.kindAndID
    (self.kind, self.id) = (kind, id ?? "")
  }

  package var description: String { "\(kind):\(id)" }
}

/// Whether a place still has a picture, and whether the caller may see the picture there.
package enum PictureStatus: Comparable {
  case gone
  /// The place still has the picture, but the caller may not see it.
  case withheld
  case shown

  package init(isThere: Bool, isShown: @autoclosure () throws -> Bool) rethrows {
    self = try !isThere ? .gone : isShown() ? .shown : .withheld
  }
}

/// A projection that reports the status of the pictures in some kind of place, such as posts or profiles. If
/// several projections report on one place, the most restrictive status applies.
package protocol PictureHolder: Projection {
  /// The picture's status in the place; nil if this projection is not responsible for the place.
  static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
}

/// Asks the book's features where a picture is used, with the rights of the context's caller.
package struct PictureUses {
  private let context: Context
  private let holders: [any PictureHolder.Type]

  package init(_ context: Context) {
    self.context = context
    holders = context.projectionTypes((any PictureHolder.Type).self)
  }

  func isInUse(_ picture: Picture) throws -> Bool { try reaches(.withheld, picture) }

  /// Whether the caller manages the picture, or may see a place that shows the picture.
  package func isVisible(_ picture: Picture) throws -> Bool {
    try context.manages(picture) || reaches(.shown, picture)
  }

  private func reaches(_ wanted: PictureStatus, _ picture: Picture) throws -> Bool {
    let reference = picture.reference.description
    return try picture.places.reversed().contains { place in
      let said = try holders.compactMap { try $0.status(of: reference, at: PicturePlace(place), in: context) }
      // If no projection knows the place, the book was opened without its feature. Assume that the picture is
      // still there.
      return said.min() ?? .withheld >= wanted
    }
  }
}

extension Context {
  func manages(_ picture: Picture) throws -> Bool { try picture.owner.map(speaks(for:)) ?? isStaff }
}

/// The result of `body`, or nil if `body` is refused. A failure of the store is still thrown.
package func unlessRefused<Value>(_ body: () throws -> Value) throws -> Value? {
  do { return try body() } catch let refusal as Refusal
    where [.invalid, .notFound, .forbidden].contains(refusal.code)
  {
    return nil
  }
}

extension Profiles: PictureHolder {
  package static func status(of reference: String, at place: PicturePlace, in context: Context) throws
    -> PictureStatus?
  {
    guard place.kind == "profile" else { return nil }
    return PictureStatus(
      isThere: try context.profiles.details(of: UserID(place.id)).photo == reference,
      isShown: context.caller.user != nil)
  }
}
