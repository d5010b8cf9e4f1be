import TallybookEngine

// Whom a note, a block, a favorite or a refusal is about does not learn of it, not even from their export.

extension NoteWritten { package static var isConfidential: Bool { true } }
extension NoteRemoved { package static var isConfidential: Bool { true } }
extension UserBlocked { package static var isConfidential: Bool { true } }
extension UserUnblocked { package static var isConfidential: Bool { true } }
extension FavoriteAdded { package static var isConfidential: Bool { true } }
extension FavoriteRemoved { package static var isConfidential: Bool { true } }
extension FriendRequestDeclined { package static var isConfidential: Bool { true } }
