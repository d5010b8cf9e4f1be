/// Where a page ended. A cursor holds a key instead of an offset, so writes between pages cause no skipped or
/// repeated items.
public struct PageCursor: LosslessStringConvertible, CodedAsDescription, Hashable, Sendable {
  package let bytes: [UInt8]

  package init(bytes: [UInt8]) { self.bytes = bytes }

  /// Reads a cursor's `description`.
  public init?(_ text: String) {
    guard text.utf8.count <= 2048, let bytes = [UInt8](hex: text), !bytes.isEmpty else { return nil }
    self.bytes = bytes
  }

  /// The cursor as opaque text.
  public var description: String { String(hex: bytes) }
}

extension PageCursor: FormattedText {
  package static let examples = ["8102"]
}
