/// Where a memtable keeps its changes once they outgrow memory.
///
/// A memtable is flushed only between commands, and one command may change any number of rows, as erasing a heavy user
/// does. Past the threshold, those rows go to unnamed files that are mapped, which the system writes out and reads back
/// as it needs.
package struct Spill {
  private static let blockSize = 16 << 20

  private let folder: Folder
  let threshold: Int

  /// - Parameters:
  ///   - folder: A folder on the disk that is to hold the files.
  ///   - threshold: How many bytes a memtable keeps in memory.
  package init(into folder: Folder, past threshold: Int) {
    self.folder = folder
    self.threshold = threshold
  }

  /// The same place, for something that has a share of the threshold.
  func divided(by divisor: Int) -> Spill { Spill(into: folder, past: threshold / divisor) }

  /// A mapped block for an arena that has reached `size`. Nil below the threshold, and where the disk is full or
  /// cannot be written, since an erasure must work there too.
  func block(holding count: Int, after size: Int) -> UnsafeMutableRawBufferPointer? {
    guard size + count > threshold else { return nil }
    return Platform.mapTemporaryFile(of: max(count, Self.blockSize), in: folder.path)
  }
}
