import TallybookFeatureKit

/// Favorites and private notes.
package struct Contacts: Projection {
  package static let name = "contacts"
  package static let version = 1

  private(set) var favorites: UserMarks<Present>
  private(set) var notes: UserMarks<String>

  package init(_ tables: inout Tables) {
    favorites = UserMarks("favorites", &tables)
    notes = UserMarks("notes", &tables)
  }

  package static func fold(_ on: Folds<Contacts>) {
    on(FavoriteAdded.self) { view, event, _ in
      try view.favorites.put(Present(), from: event.user, on: event.other)
    }
    on(FavoriteRemoved.self) { view, event, _ in
      try view.favorites.put(nil, from: event.user, on: event.other)
    }
    on(NoteWritten.self) { view, event, _ in try view.notes.put(event.text, from: event.user, on: event.other)
    }
    on(NoteRemoved.self) { view, event, _ in try view.notes.put(nil, from: event.user, on: event.other) }
  }

  package mutating func erase(_ user: UserID) throws {
    try favorites.erase(user)
    try notes.erase(user)
  }

  /// How many users have this user as a favorite.
  package func admirers(of user: UserID) throws -> Int { try favorites.count(on: user) }
}

extension Context {
  package var contacts: Contacts { view() }
}
