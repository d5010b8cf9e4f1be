import Tallybook

/// How a file is packed.
enum Compression {
  case zip, gzip

  init?(start: [UInt8]) {
    switch start.prefix(4) {
    case [0x50, 0x4b, 3, 4], [0x50, 0x4b, 5, 6]: self = .zip
    case let magic where magic.starts(with: [0x1f, 0x8b]): self = .gzip
    default: return nil
    }
  }
}

extension InputFile {
  /// Real exports compress 20 to 50 times, and zip bombs about 1,000 times.
  private static let largestRatio = 200
  /// Output up to this size is allowed at any compression ratio.
  private static let harmlessSize = 32 << 20

  var compression: Compression? { get throws { try Compression(start: bytes(at: 0, count: 4)) } }

  /// Checks the bytes unpacked so far, since the size in a header may be false.
  func refuseBomb(unpacked: Int) throws {
    guard unpacked > Self.harmlessSize, unpacked / Self.largestRatio > size else { return }
    throw Refusal.tooLarge(
      "zip_bomb",
      "The archive unpacks to more than \(Self.largestRatio) times its size, as a zip bomb does. "
        + "If you trust it, unpack it and import the file itself.")
  }
}

extension Refusal {
  static func damagedArchive(_ cause: UnsafePointer<CChar>?) -> Refusal {
    let detail = cause.map { " (\(String(cString: $0).trimmed))" } ?? ""
    return .invalid("damaged_archive", "The archive is cut short, damaged or locked\(detail).")
  }
}
