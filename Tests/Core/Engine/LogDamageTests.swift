import Foundation
import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct LogDamageTests {
  /// With 3 users each table is a single leaf, and with 200 the events have a branch above theirs.
  @Test(arguments: [3, 200])
  func nothingIsAppendedToALeafWhoseFreeSpaceIsWrong(users: Int) throws {
    let book = try TestBook(users: "ada")
    func join(_ names: [String], in store: Store) throws -> [Reply] {
      store.perform(try names.map { try store.catalog.request(Join(user: UserID($0)), Envelope(.operator)) })
    }
    for reply in try join((1...users).map { "user-\($0)" }, in: book.store) { _ = try reply.get() }
    book.store.close()

    // The last event's leaf claims that its first bytes in use are free.
    let path = book.store.folder.path(of: "log/data.mdb")
    var bytes = try Data(contentsOf: URL(filePath: path))
    let pageSize = Int(getpagesize())
    for page in stride(from: 0, to: bytes.count, by: pageSize)
    where bytes[page + 10] == 2 && bytes[page..<page + pageSize].contains(Array("user-\(users)".utf8)) {
      bytes[page + 14] &+= 32
    }
    try File(path, .update).write(Array(bytes), at: 0)

    let store = try Store(
      at: book.store.folder.path, features: Feature.base, sharing: TestDatabase.forEveryBook?.driver)
    #expect(try store.memberCount() == users + 1)
    let refusal = #expect(throws: Refusal.self) { try join(["late"], in: store)[0].get() }
    #expect(refusal?.message.contains("log/data.mdb is damaged: page") == true)
    #expect(try Data(contentsOf: URL(filePath: path)) == bytes)
  }
}
