import Tallybook

extension Route {
  /// Whether the book has the features that this route needs. Commands and queries are checked later, by
  /// name.
  func isOffered(by catalog: Catalog) -> Bool {
    switch self {
    case .changes: catalog.has(.overview) && (catalog.has(.health) || catalog.has(.focus))
    case .page, .qrCode: catalog.has(all: .feeds, .quizzes, .leaderboards, .notifications, .overview)
    case .pastBoard: catalog.has(.leaderboards)
    case .file(.upload), .file(.picture), .file(.export): catalog.has(.accounts)
    case .file(.report): catalog.has(all: .health, .focus)
    default: true
    }
  }
}

extension Catalog {
  /// Throws if a custom command has the name of a standard command that handles credentials.
  func checkCanBeServed() throws {
    for name in AuthHandler.commands.sorted() where commands[name]?.type is any CodableCommand.Type {
      throw StoreError(
        .incompatible, "The server keeps the name \(name) for a standard command. Give yours another.")
    }
  }
}
