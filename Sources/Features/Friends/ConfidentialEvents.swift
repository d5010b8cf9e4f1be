import TallybookFeatureKit

// The user whom a note, block, favorite or declined request is about never sees the event, not even in their
// export.

extension NoteWritten { package static var readers: EventReaders { .sender } }
extension NoteRemoved { package static var readers: EventReaders { .sender } }
extension UserBlocked { package static var readers: EventReaders { .sender } }
extension UserUnblocked { package static var readers: EventReaders { .sender } }
extension FavoriteAdded { package static var readers: EventReaders { .sender } }
extension FavoriteRemoved { package static var readers: EventReaders { .sender } }
extension FriendRequestDeclined { package static var readers: EventReaders { .sender } }
