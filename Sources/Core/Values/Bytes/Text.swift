extension String {
  /// The text that `bytes` hold, or nil if they are not UTF-8.
  @usableFromInline package init?(utf8 bytes: Bytes) {
    // The initializer that repairs invalid UTF-8 is the fast one. Only non-ASCII text can have been repaired,
    // so only that is compared.
    self.init(decoding: bytes, as: UTF8.self)
    if !bytes.isASCII, !withBytes({ $0.isSame(as: bytes) }) { return nil }
  }

  /// Lends the text as UTF-8.
  @inlinable @inline(__always)
  package func withBytes<Result>(_ body: (Bytes) throws -> Result) rethrows -> Result {
    if let result = try utf8.withContiguousStorageIfAvailable({ try body(Bytes($0)) }) { return result }
    return try withCopiedBytes(body)
  }

  /// For a string that is bridged from Objective-C.
  @usableFromInline @inline(never)
  func withCopiedBytes<Result>(_ body: (Bytes) throws -> Result) rethrows -> Result {
    try Array(utf8).withUnsafeBytes(body)
  }

  /// The text with A to Z in lower case, for the keywords of formats and protocols. Much faster than `lowercased()`.
  package var lowercasedASCII: String {
    withBytes { bytes in
      String(unsafeUninitializedCapacity: bytes.count) { text in
        for (index, byte) in bytes.enumerated() {
          text[index] = byte &- UInt8(ascii: "A") < 26 ? byte | 0x20 : byte
        }
        return bytes.count
      }
    }
  }

  /// Lowercase hexadecimal, two digits a byte.
  @inlinable package init(hex bytes: some Collection<UInt8>) {
    let digits = ("0123456789abcdef" as StaticString).utf8Start
    self.init(unsafeUninitializedCapacity: 2 * bytes.count) { text in
      for (index, byte) in bytes.enumerated() {
        (text[2 * index], text[2 * index + 1]) = (digits[Int(byte >> 4)], digits[Int(byte & 15)])
      }
      return 2 * bytes.count
    }
  }
}

extension [UInt8] {
  /// The bytes that `hex` spells, or nil if it is not hexadecimal.
  package init?(hex: String) {
    let digits = hex.compactMap { $0.isASCII ? $0.hexDigitValue : nil }
    guard digits.count == hex.utf8.count, digits.count.isMultiple(of: 2) else { return nil }
    self = stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }
  }
}
