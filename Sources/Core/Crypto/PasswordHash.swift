import Foundation
import TallybookCSodium
import TallybookValues

/// Argon2id hashes, as strings that carry their own salt and cost.
package enum PasswordHash {
  package struct Cost: Sendable {
    let passes: UInt64
    let bytes: Int

    /// libsodium's cost for interactive logins.
    static let standard = Cost(passes: 2, bytes: 64 << 20)
    /// The lowest cost that Argon2id accepts, which gives no protection.
    package static let forTests = Cost(passes: 1, bytes: 8 << 10)
  }

  /// The cost of new hashes. Only code in this package can lower the cost, and only within a task-local
  /// scope.
  @TaskLocal package static var cost = Cost.standard

  /// Limits concurrent hashes to one per core, since each holds its memory while it runs.
  private static let turns = DispatchSemaphore(value: ProcessInfo.processInfo.activeProcessorCount)

  private static let noMemory = Refusal(
    .unavailable, reason: "store_unavailable", message: "There is too little memory to hash a password.")

  package static func make(_ password: String) throws -> String {
    var hash = [CChar](repeating: 0, count: crypto_pwhash_argon2id_strbytes())
    let status = inTurn(password) { crypto_pwhash_argon2id_str(&hash, $0, $1, cost.passes, cost.bytes) }
    guard status == 0 else { throw noMemory }
    return String(decoding: hash.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
  }

  /// Whether the password matches `hash`. A nil hash takes just as long to reject, so that timing reveals nothing.
  package static func matches(_ password: String, _ hash: String?) throws -> Bool {
    guard let hash else {
      _ = try make(password)
      return false
    }
    if inTurn(password, { crypto_pwhash_argon2id_str_verify(hash, $0, $1) }) == 0 { return true }
    // libsodium reports a lack of memory as a mismatch, so check whether that much memory is available.
    let room = mmap(nil, cost.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    guard room != MAP_FAILED else { throw noMemory }
    munmap(room, cost.bytes)
    return false
  }

  /// Gives `body` the password in NFKC, since keyboards differ in how they encode an accent.
  private static func inTurn(_ password: String, _ body: (UnsafePointer<CChar>, UInt64) -> Int32) -> Int32 {
    Sodium.prepare()
    let normal = password.precomposedStringWithCompatibilityMapping
    turns.wait()
    defer { turns.signal() }
    return normal.withCString { body($0, UInt64(normal.utf8.count)) }
  }
}
