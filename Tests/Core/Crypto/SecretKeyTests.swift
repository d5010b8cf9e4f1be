import TallybookCoding
import TallybookCrypto
import Testing

@Suite struct SecretKeyTests {
  private let first = SecretKey(words: SIMD32(0..<32))
  private let second = SecretKey(words: SIMD32(32..<64))

  /// The expected values are from Python's `hashlib.blake2b`, following the manual's page on the format.
  @Test func keysAreDerivedAsTheFormatStates() {
    func hex(_ key: SecretKey) -> String { withUnsafeBytes(of: key.words) { String(hex: $0) } }
    #expect(hex(first.derived(1)) == "fa75d235d6aff737ad702ff7bf9a925cafb74d6264514c4e36cf45f37ba20500")
    #expect(
      hex(first.joined(with: second)) == "efd7a7d60617909f53c9ff5064751b987e4234ba2c91d8908760b5de6fddc7c8")
  }

  @Test func aBoxOpensOnlyUnchangedAndWithItsKey() throws {
    let plain = Array("a private note".utf8)
    let box = seal(plain)
    #expect(try open(box, with: first) == plain)
    #expect(seal(plain) != box)
    #expect(throws: Malformed.self) { try open(box, with: second) }
    for index in box.indices {
      var changed = box
      changed[index] ^= 1
      #expect(throws: Malformed.self) { try open(changed, with: first) }
      #expect(throws: Malformed.self) { try open(Array(box[..<index]), with: first) }
    }
  }

  private func seal(_ plain: [UInt8]) -> [UInt8] {
    var random = RandomPool()
    var writer = ByteWriter()
    plain.withUnsafeBytes { first.seal($0, random: &random, into: &writer) }
    return Array(writer.bytes)
  }

  private func open(_ box: [UInt8], with key: SecretKey) throws -> [UInt8] {
    var writer = ByteWriter()
    try box.withUnsafeBytes { try key.open($0, into: &writer) }
    return Array(writer.bytes)
  }
}
