import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct ErasureTests {
  @Test func theKeyItselfIsGoneOnceTheErasureIsAcknowledged() throws {
    let book = try TestBook(users: "ada", "bob")
    func key(_ slot: Int) throws -> [UInt8] {
      try File(book.store.folder.path(of: "keys"), .read).read(upTo: 32, at: slot * 128 + 66)
    }
    let (ada, bob) = try (key(1), key(2))
    try book.send(ForgetUser(user: "ada"), as: .operator)
    #expect(ada != bob)
    #expect(try [key(1), key(2)] == [[UInt8](repeating: 0, count: 32), bob])
    #expect(try book.store.erasures() == ["ada"])
  }
}
