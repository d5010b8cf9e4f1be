import Tallybook

extension Route {
  /// Whether a book has the features that it needs. A command or a query answers for its own name.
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
  /// Throws if a command of the program's own would be taken for a standard one that handles credentials.
  func checkCanBeServed() throws {
    for name in AuthHandler.commands.sorted() where commands[name]?.type is any CodableCommand.Type {
      throw StoreError(
        .incompatible, "The server keeps the name \(name) for a standard command. Give yours another.")
    }
  }
}
