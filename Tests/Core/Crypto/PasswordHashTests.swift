import TallybookCrypto
import Testing

@Test func aPasswordMatchesHoweverItsAccentsAreEncoded() throws {
  let hash = try PasswordHash.make("caf\u{e9} con leche")
  #expect(hash.hasPrefix("$argon2id$v=19$m=65536,t=2,p=1$"))
  #expect(try PasswordHash.matches("cafe\u{301} con leche", hash))
  #expect(try !PasswordHash.matches("cafe con leche", hash))
  #expect(try !PasswordHash.matches("", nil))
}
