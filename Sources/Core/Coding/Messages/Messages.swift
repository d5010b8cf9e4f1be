/// A request to change something, which a book accepts or refuses.
public protocol BookCommand: Sendable {
  /// What an accepted command gives back.
  associatedtype Result: Sendable
}

/// A question to a book.
public protocol BookQuery: Sendable {
  /// The answer.
  associatedtype Result: Sendable
}

/// Something that happened, as the log keeps it for good.
public protocol BookEvent: Sendable {}
