/// A picture whose bytes lie in a file beside the log.
package struct SealedPicture: Sendable {
  package let id: String
  package let key: SecretKey
  package let added: Timestamp

  package init(id: String, key: SecretKey, added: Timestamp) {
    (self.id, self.key, self.added) = (id, key, added)
  }
}

/// What purges and exports need to know from the feature that keeps pictures.
package protocol PictureIndex {
  /// Nil once the picture is removed, or its owner is erased.
  func sealed(_ id: String) throws -> SealedPicture?
  func sealed(of user: UserID) throws -> [SealedPicture]
  /// The pictures that were added or removed after the change with this number, in order.
  func changes(after number: Int, limit: Int) throws -> [(number: Int, id: String)]
}

/// What an event does to a picture, by the picture's id.
package enum PictureChange {
  /// Gives the key that seals the picture's file.
  case key(SecretKey, of: String)
  case use(of: String)
  case removal(of: String)
}

/// An event from which an audit learns, without the views, which pictures must have a file.
package protocol PictureEvent {
  var change: PictureChange { get }
}

extension Catalog {
  /// Nil for a book without pictures.
  package var pictureIndex: (@Sendable (Context) -> any PictureIndex)? {
    features.lazy.compactMap(\.links.pictures).first
  }
}
