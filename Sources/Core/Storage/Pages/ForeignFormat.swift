import TallybookCoding

/// Telling a sound data file of another LMDB from a damaged one of ours.
enum ForeignFormat {
  /// The magic number follows the page's header, which has these sizes on 32 bits, in 0.9, and in 1.0.
  private static let headerSizes = [12, 16, 24]
  private static let pageSizes = (9...16).map { 1 << $0 }

  /// What wrote the file, if both of its first pages agree on a format that is not ours. Damage does not do that.
  static func writer(of file: File) throws -> String? {
    for offset in headerSizes {
      let stamp = try file.read(upTo: 8, at: offset)
      guard stamp.count == 8 else { return nil }
      let (magic, version) = stamp.withUnsafeBytes {
        ($0.integer(UInt32.self, at: 0), $0.integer(UInt32.self, at: 4))
      }
      guard magic == MetaPage.magic || magic == MetaPage.magic.byteSwapped,
        try pageSizes.contains(where: { try file.read(upTo: 8, at: $0 + offset) == stamp })
      else { continue }
      if magic != MetaPage.magic { return "LMDB on a machine of the other byte order" }
      if version != MetaPage.version {
        return "another version of LMDB, such as 1.0 (file format \(version))"
      }
      if offset != 16 { return "LMDB on a machine of another word size" }
    }
    return nil
  }
}
