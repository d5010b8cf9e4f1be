import TallybookFeatureKit

extension AddPicture {
  package static let access = Access.operator

  private static let countLimit = 1000

  package func decide(in context: DecisionContext) throws -> AddedPicture {
    try context.existing(user)
    let uses = PictureUses(context)
    var kept: [Picture] = []
    for picture in try context.pictures.all(of: user) {
      if try context.recordedAt < picture.added.adding(days: 1) || uses.isInUse(picture) {
        kept.append(picture)
      } else {
        try context.emit(PictureRemoved(picture: picture.id))
      }
    }
    guard kept.count < Self.countLimit, kept.reduce(bytes, { $0 + $1.bytes }) <= quotaOrDefault else {
      throw Refusal.tooLarge(
        "picture_quota",
        "A user may keep \(Self.countLimit) pictures, of \(quotaOrDefault) bytes in all. Remove some first.")
    }
    let picture: PictureID = context.newID()
    try context.emit(PictureAdded(user: user, picture: picture, bytes: bytes, key: Token.new(in: context)))
    return AddedPicture(picture: picture)
  }
}

extension RemovePicture {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    guard let found = try context.pictures[picture], try context.manages(found) else {
      throw Refusal.unknown(picture)
    }
    // The operator may remove a picture whose file is lost, even while the picture is in use.
    guard try context.caller == .operator || !PictureUses(context).isInUse(found) else {
      throw Refusal.conflict(
        "picture_in_use",
        "Picture '\(picture)' is in use, or is part of a report. Change or delete what shows it.")
    }
    try context.emit(PictureRemoved(picture: picture))
  }
}

extension Refusal {
  /// The refusal for a picture that does not exist, or that the caller may not see.
  package static func unknown(_ picture: PictureID) -> Refusal {
    notFound("unknown_picture", "There is no picture \(picture.rawValue.quoted).")
  }
}
