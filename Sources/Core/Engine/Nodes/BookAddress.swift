/// The location of a shared book. A node keeps the address in its `node` file, and that file makes the store
/// a node.
package struct BookAddress: Equatable, Sendable, CustomStringConvertible {
  package static let defaultBook = "main"
  package static let file = "node"

  /// The database's URL, without a password.
  package let url: String
  package let book: String

  package init(url: String, book: String) throws {
    guard book.isID else { throw Refusal.invalid("bad_value", "A book's name must be \(String.idRule).") }
    self.url = url
    self.book = book
  }

  /// Nil for an embedded store.
  package init?(in folder: Folder) throws {
    guard folder.contains(Self.file) else { return nil }
    guard let json = folder.text(of: Self.file).flatMap({ try? JSON(parsing: $0) }),
      let url = json["log"]?.string, let book = json["book"]?.string, book.isID
    else {
      throw StoreError(
        .damaged,
        "\(folder.path(of: Self.file)) cannot be read. It should hold {\"log\":\"URL\",\"book\":\"NAME\"}.")
    }
    try self.init(url: url, book: book)
  }

  package var description: String { "book '\(book)' at \(url)" }

  /// Writes the `node` file, atomically and durably.
  package func write(to folder: Folder) throws {
    let json: JSON = ["log": .string(url), "book": .string(book)]
    try folder.replace(Self.file, with: "\(json)\n")
    try LastContact.create(in: folder)
  }
}

extension Folder {
  /// Throws if this store, which was embedded when it was opened, has since been moved to a shared log.
  package func checkHasNotMoved() throws {
    guard contains(BookAddress.file) else { return }
    throw StoreError(.unavailable, "\(path) has been moved to a shared log. Restart this process.")
  }
}
