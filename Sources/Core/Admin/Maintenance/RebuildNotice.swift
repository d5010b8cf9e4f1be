/// A file that tells other processes a rebuild's progress. It is valid only while locked, so it expires with its
/// process.
struct RebuildNotice {
  private static let name = "rebuild"
  /// The position comes first, padded, so that it can be overwritten in place.
  private static let positionWidth = 20

  private let file: File

  /// The caller holds the maintenance lock, so no other notice exists.
  init(of projections: [String], in folder: Folder) throws {
    file = try File(folder.path(of: Self.name), .create)
    try file.resize(to: 0)
    try file.write(Self.padded(0) + projections.flatMap { "\n\($0)".utf8 }, at: 0)
    try file.lock()
  }

  func relaying(to progress: ProgressReport?) -> ProgressReport {
    { done, total in
      // A failure to report progress must not stop the rebuild.
      try? file.write(Self.padded(done), at: 0)
      try progress?(done, total)
    }
  }

  func withdraw() { file.unlock() }

  /// The position reached by each projection that is being rebuilt.
  static func current(in folder: Folder) -> [String: Int] {
    guard (try? File(folder.path(of: name), .read))?.isLockedElsewhere == true,
      let lines = folder.text(of: name)?.split(separator: "\n"),
      let position = lines.first.flatMap({ Int($0) })
    else { return [:] }
    return Dictionary(lines.dropFirst().map { (String($0), position) }) { first, _ in first }
  }

  private static func padded(_ position: Int) -> [UInt8] {
    Array((String(repeating: "0", count: positionWidth) + String(position)).utf8.suffix(positionWidth))
  }
}
