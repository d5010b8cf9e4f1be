import TallybookLog

/// A position with the history that led to it, since a restore can put other events at the same position.
package struct HistoryCursor: LosslessStringConvertible {
  package let position: Int
  /// A hash of the store's id and the tree's root.
  private let seal: String

  private init(position: Int, seal: String) { (self.position, self.seal) = (position, seal) }

  /// Nil past the end of the log.
  package init?(at position: Int, in store: Store) throws {
    guard let root = try store.log.read({ try position <= $0.head.position ? $0.root(at: position) : nil })
    else { return nil }
    self.init(position: position, seal: String((store.log.storeID + root.description).blake2b.prefix(32)))
  }

  package init?(_ text: String) {
    guard let bytes = [UInt8](hex: text), bytes.count == 22 else { return nil }
    self.init(position: bytes[..<6].reduce(0) { $0 << 8 | Int($1) }, seal: String(hex: bytes[6...]))
  }

  package var description: String {
    String(hex: ByteWriter.collect { $0.append(bigEndian: UInt64(position), width: 6) }) + seal
  }

  package func isOnHistory(of store: Store) throws -> Bool {
    try HistoryCursor(at: position, in: store)?.seal == seal
  }
}
