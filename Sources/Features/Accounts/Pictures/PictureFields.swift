import TallybookFeatureKit

/// Handles a command's picture field in two steps: resolve the text, and record the use once the command is
/// accepted.
extension DecisionContext {
  /// The value to store in the event: an uploaded picture's reference, or an http or https URL as it was
  /// given.
  package func resolvePicture(_ text: String?, field: String) throws -> String? {
    guard let text else { return nil }
    if let id = PictureReference.id(in: text), let picture = try pictures[id] {
      return picture.reference.description
    }
    guard text.isWebAddress else { throw Refusal.badPicture(field) }
    return text
  }

  package func resolvePicture(_ change: Clearable<String>?, field: String) throws -> Clearable<String>? {
    try resolvePicture(change?.value, field: field).map(Clearable.set) ?? change
  }

  /// Records that an uploaded picture is used in a place. Does nothing if the resolved field holds no
  /// uploaded picture.
  ///
  /// A user may use their own pictures, and staff may also use the community's. With `forCommunity`, the
  /// picture passes to the community.
  package func usePicture(_ text: String?, field: String, at place: PicturePlace, forCommunity: Bool = false)
    throws
  {
    guard let id = text.flatMap(PictureReference.init)?.id, let picture = try pictures[id],
      !picture.places.contains(place.description)
    else { return }
    guard try picture.owner.map({ $0 == caller.user }) ?? isStaff else { throw Refusal.badPicture(field) }
    // The uses are limited, since each place is checked when the picture is fetched with a token, and when
    // its owner uploads another picture.
    let limit = picture.owner == nil ? 1000 : 20
    guard picture.places.count < limit || (forCommunity && picture.owner != nil) else {
      throw Refusal.tooLarge(
        "too_many_uses",
        "Field '\(field)' names a picture that has been used \(limit) times. Upload it again.")
    }
    if forCommunity, picture.owner != nil { try emit(PictureShared(picture: id, key: picture.key)) }
    try emit(PictureUsed(picture: id, place: place.description))
  }
}

extension Refusal {
  fileprivate static func badPicture(_ field: String) -> Refusal {
    invalid("bad_url", "Field '\(field)' takes only http or https URLs, and pictures that you have uploaded.")
  }
}
