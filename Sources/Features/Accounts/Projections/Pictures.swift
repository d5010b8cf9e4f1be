import TallybookFeatureKit

/// An uploaded picture. Its bytes are stored outside the log.
package struct Picture: Row {
  package let id: PictureID
  /// Nil once the picture belongs to the community.
  package var owner: UserID?
  package let bytes: Int
  package let added: Timestamp
  /// The picture's key, which the log seals under the owner's key. Erasing the owner makes every copy of the
  /// bytes unreadable.
  var key: String
  /// The places where the picture was used. The `PictureHolder`s know whether each place still shows it.
  var places: [String] = []
}

/// The pictures that have been neither removed nor erased.
package struct Pictures: Projection {
  package static let name = "pictures"
  package static let version = 1

  private var pictures: Table<PictureID, Picture>
  /// The ids of each owner's pictures, keyed by `list(of:)`.
  private(set) var lists: KeySet<Pair<String, PictureID>>
  private(set) var sizes: Counter<String>
  /// Each addition and removal of a picture, numbered from 1, so that the files can be kept in step with the log.
  package private(set) var changes: Table<Int, PictureID>

  package init(_ tables: inout Tables) {
    pictures = tables.table("pictures")
    lists = tables.table("lists")
    sizes = tables.table("sizes")
    changes = tables.table("changes")
  }

  package static func fold(_ on: Folds<Pictures>) {
    on(PictureAdded.self) { view, event, stamp in
      try view.remove(event.picture)
      try view.insert(
        Picture(
          id: event.picture, owner: event.user, bytes: event.bytes, added: stamp.recordedAt, key: event.key))
      try view.noteChange(of: event.picture)
    }
    on(PictureShared.self) { view, event, _ in
      guard var picture = try view.take(event.picture) else { return }
      (picture.owner, picture.key) = (nil, event.key)
      try view.insert(picture)
    }
    on(PictureUsed.self) { view, event, _ in
      try view.pictures.update(event.picture) { $0.places.append(event.place) }
    }
    on(PictureRemoved.self) { view, event, _ in try view.remove(event.picture) }
  }

  package mutating func erase(_ user: UserID) throws {
    for picture in try all(of: user) { try remove(picture.id) }
  }

  /// The name of a user's list of pictures. For nil it is "*", the community's list, which is no valid user
  /// id.
  static func list(of owner: UserID?) -> String { owner?.rawValue ?? "*" }

  package subscript(id: PictureID) -> Picture? {
    get throws { try pictures[id] }
  }

  package func all(of user: UserID) throws -> [Picture] {
    try lists.rows(in: .under(Self.list(of: user))).compactMap { try pictures[$0.key.second] }
  }

  private mutating func insert(_ picture: Picture) throws {
    try pictures.put(picture, at: picture.id)
    try lists.insert(Pair(Self.list(of: picture.owner), picture.id))
    try sizes.add(1, to: Self.list(of: picture.owner))
  }

  private mutating func take(_ id: PictureID) throws -> Picture? {
    guard let picture = try pictures.take(id) else { return nil }
    try lists.remove(Pair(Self.list(of: picture.owner), id))
    try sizes.add(-1, to: Self.list(of: picture.owner))
    return picture
  }

  private mutating func remove(_ id: PictureID) throws {
    if try take(id) != nil { try noteChange(of: id) }
  }

  private mutating func noteChange(of id: PictureID) throws {
    let number = try (changes.last(in: .all)?.key ?? 0) + 1
    try changes.put(id, at: number)
  }
}

extension Context {
  package var pictures: Pictures { view() }
}
