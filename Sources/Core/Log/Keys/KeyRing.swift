import TallybookCoding

/// The key slots that protect a value: one user's slot, or two users' slots.
package struct KeySlots: Hashable, Sendable {
  package let first: Int
  package let second: Int?

  package init(_ first: Int, _ second: Int? = nil) {
    self.first = first
    self.second = second == first ? nil : second
  }

  package func contains(_ slot: Int) -> Bool { first == slot || second == slot }
}

extension KeySlots: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let count = try reader.readHead(.array)
    guard count == 1 || count == 2 else { throw Malformed("it names \(count) keys") }
    self.init(try Int(cbor: &reader), count == 2 ? try Int(cbor: &reader) : nil)
  }

  package func write(cbor writer: inout ByteWriter) {
    writer.writeHead(.array, second == nil ? 1 : 2)
    first.write(cbor: &writer)
    second?.write(cbor: &writer)
  }
}

/// Seals, opens and digests with users' keys, for one thread.
///
/// The ring caches keys, so discard it once another thread or process may have destroyed a key.
package final class KeyRing {
  private let file: KeyFile
  @exclusivity(unchecked) private var known = KeyCache()
  @exclusivity(unchecked) private var random = RandomPool()
  private var created: [Int: KeyFile.Slot] = [:]
  private var doomed: [Int: String] = [:]

  package init(_ file: KeyFile) { self.file = file }

  /// Creates a user's key. The key is not durable until `saveCreated` is called.
  package func create(slot: Int, for user: String) {
    created[slot] = KeyFile.Slot(state: .live, name: user, key: .random())
    known.forget(slot)
  }

  /// Drops a key that was created for a command that did not commit.
  package func discard(slot: Int) {
    created[slot] = nil
    known.forget(slot)
  }

  /// Stops using a user's key. The key stays on the disk until the caller of `takeRetired` destroys it.
  package func retire(slot: Int, of user: String) {
    doomed[slot] = user
    known.forget(slot)
  }

  /// Runs `body`, and forgets the keys that it has made or retired if it throws.
  package func savepoint<Result>(_ body: () throws -> Result) rethrows -> Result {
    let before = (created, doomed)
    do {
      return try body()
    } catch {
      for slot in [Array(created.keys), Array(doomed.keys)].joined() { known.forget(slot) }
      (created, doomed) = before
      throw error
    }
  }

  /// Evicts a key from the cache, after another thread or process has created or destroyed it.
  package func forget(slot: Int) { known.forget(slot) }

  package var hasRetired: Bool { !doomed.isEmpty }

  /// The slots as they will be once the created keys are saved and the retired ones destroyed.
  package var changes: KeyFile.Changes {
    created.merging(doomed.mapValues { KeyFile.Slot(state: .erased, name: $0) }) { $1 }.mapValues(\.bytes)
  }

  package func saveCreated() throws {
    try file.write(created)
    created = [:]
  }

  /// The keys to destroy. Nothing may use the ring until they are gone from the file.
  package func takeRetired() -> [(slot: Int, user: String)] {
    defer { doomed = [:] }
    return doomed.map { (slot: $0.key, user: $0.value) }
  }

  /// Appends `plain` as a sealed box.
  package func seal(_ plain: Bytes, for slots: KeySlots, into writer: inout ByteWriter) throws {
    guard let key = try key(slots, { $0.sealing }) else { throw Malformed("its owner is erased") }
    key.seal(plain, random: &random, into: &writer)
  }

  /// Appends the decrypted contents of a box. Returns false if an owner is erased.
  package func open(_ box: Bytes, for slots: KeySlots, into writer: inout ByteWriter) throws -> Bool {
    try key(slots, { $0.sealing })?.open(box, into: &writer) != nil
  }

  /// A digest under the owners' keys, so that it cannot confirm a guess after an erasure. Nil once an owner is erased.
  package func digest(of bytes: Bytes, for slots: KeySlots?) throws -> Digest? {
    guard let slots else { return Digest(of: bytes) }
    return try key(slots, { $0.digesting })?.digest(of: bytes)
  }

  private func key(_ slots: KeySlots, _ purpose: (UserKeys) -> SecretKey) throws -> SecretKey? {
    guard let first = try keys(slots.first).map(purpose) else { return nil }
    guard let second = slots.second else { return first }
    return try keys(second).map { first.joined(with: purpose($0)) }
  }

  private func keys(_ number: Int) throws -> UserKeys? {
    if let keys = known[number] { return keys }
    let slot = try created[number] ?? file.read(number)
    let keys = slot.state == .live && doomed[number] == nil ? UserKeys(slot.key) : nil
    known.keep(keys, at: number)
    return keys
  }
}
