import TallybookFeatureKit

extension Picture {
  package var sealed: SealedPicture {
    SealedPicture(id: id.rawValue, key: Self.sealingKey(from: key), added: added)
  }
}

extension Pictures: PictureIndex {
  package func sealed(_ id: String) throws -> SealedPicture? { try self[PictureID(id)]?.sealed }

  package func sealed(of user: UserID) throws -> [SealedPicture] { try all(of: user).map(\.sealed) }

  package func changes(after number: Int, limit: Int) throws -> [(number: Int, id: String)] {
    try changes.rows(in: KeyRange.all.resumed(after: number), limit: limit).map {
      ($0.key, $0.value.rawValue)
    }
  }
}

extension PictureAdded: PictureEvent {
  package var change: PictureChange { .key(Picture.sealingKey(from: key), of: picture.rawValue) }
}

extension PictureShared: PictureEvent {
  package var change: PictureChange { .key(Picture.sealingKey(from: key), of: picture.rawValue) }
}

extension PictureUsed: PictureEvent {
  package var change: PictureChange { .use(of: picture.rawValue) }
}

extension PictureRemoved: PictureEvent {
  package var change: PictureChange { .removal(of: picture.rawValue) }
}
