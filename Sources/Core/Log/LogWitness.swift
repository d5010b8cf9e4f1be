import TallybookCoding
import TallybookStorage

/// A file beside the log that records a lower bound on its length. It is the only way to detect that damage to one of
/// LMDB's two header pages has rolled back the last commit.
///
/// It is written after each commit, without a flush: a crash may leave it behind the log, but never ahead.
struct LogWitness {
  struct Length: Equatable {
    let position: Int
    let receipts: Int

    func isWithin(_ other: Length) -> Bool { position <= other.position && receipts <= other.receipts }
  }

  let path: String
  private let file: Result<File, any Error>

  init(in folder: Folder, readOnly: Bool = false) {
    path = folder.path(of: "length")
    file = Result { [path] in try File(path, readOnly ? .read : .create) }
  }

  /// Nil if the file is missing or damaged, which does no harm to the log.
  var length: Length? {
    try? file.get().read(upTo: 24, at: 0).withUnsafeBytes { bytes in
      var reader = ByteReader(bytes, at: min(8, bytes.count))
      let (position, receipts) = try (reader.bigEndian(), reader.bigEndian())
      let length = Length(
        position: Int(truncatingIfNeeded: position), receipts: Int(truncatingIfNeeded: receipts))
      return Self.row(length).elementsEqual(bytes) ? length : nil
    }
  }

  func note(_ length: Length, flushing: Bool = false) throws {
    try file.get().write(Self.row(length), at: 0)
    if flushing { try file.get().flush() }
  }

  private static func row(_ length: Length) -> [UInt8] {
    let content = [length.position, length.receipts].flatMap { withUnsafeBytes(of: $0.bigEndian, Array.init) }
    return content.withUnsafeBytes(Digest.leaf).bytes.prefix(8) + content
  }
}

extension LogHead {
  var length: LogWitness.Length { LogWitness.Length(position: mark.position, receipts: mark.receipts) }
}
