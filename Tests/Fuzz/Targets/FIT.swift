@testable import TallybookImport

extension FuzzTarget {
  /// FIT, as whole files and as records in a sound frame, since few mutations get past the checksum.
  static func fit() throws -> FuzzTarget {
    let session: [UInt8] = [
      0x40, 0, 0, 18, 0, 5, 2, 4, 0x86, 5, 1, 0, 8, 4, 0x86, 9, 4, 0x86, 11, 2, 0x84,
      0, 0x70, 0xe9, 7, 0x44, 1, 0x40, 0x77, 0x1b, 0, 0x20, 0xa1, 7, 0, 0x5e, 1,
      0x41, 0, 0, 34, 0, 2, 253, 4, 0x86, 5, 4, 0x86, 1, 0x70, 0xe9, 7, 0x44, 0x80, 0xf7, 7, 0x44,
    ]
    let points: [UInt8] = [
      0x60, 0, 1, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85, 1, 0, 1, 0,
      0, 0x44, 7, 0xe9, 0x70, 0x20, 0, 0, 0, 0xf0, 0, 0, 0, 9,
      0, 0x44, 7, 0xe9, 0x7a, 0x20, 0, 9, 0, 0xf0, 0, 0, 0, 9,
      0x41, 0, 0, 20, 0, 1, 5, 4, 0x86, 0xa1, 0, 9, 0, 0, 0xa9, 0, 19, 0, 0,
    ]
    let files = try Parser(.fit, seeds: [framed(session), framed(points) + framed(session)])
    return FuzzTarget(parsers: [
      files, Parser("records", seeds: [session, points, points + session]) { try files.check(framed($0)) },
    ])
  }

  private static func framed(_ records: [UInt8]) -> [UInt8] {
    let size = withUnsafeBytes(of: UInt32(records.count).littleEndian, Array.init)
    let file = [12, 0x20, 0, 0] + size + Array(".FIT".utf8) + records
    return file + withUnsafeBytes(of: FITDecoder.checksum(of: file).littleEndian, Array.init)
  }
}
