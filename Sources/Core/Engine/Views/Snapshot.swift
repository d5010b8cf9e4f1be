import Dispatch
import TallybookLog

/// A checksummed copy of the views at one point of the log.
package struct Snapshot {
  private static let manifestFile = "manifest.json"

  package let folder: Folder
  package let storeID: String
  package let mark: LogMark
  private let versions: JSON
  private let layouts: JSON?
  private let checksum: Digest

  package var position: Int { mark.position }
  package var size: Int { folder.size }

  /// Nil if the folder has no manifest that can be read.
  init?(in folder: Folder) {
    guard let manifest = folder.text(of: Self.manifestFile).flatMap({ try? JSON(parsing: $0) }),
      let content = manifest["snapshot"], manifest["checksum"]?.string == Self.checksum(of: content),
      let storeID = content["store"]?.string, let versions = content["projections"],
      let position = content["position"]?.integer, let receipts = content["receipts"]?.integer,
      position >= 0, receipts >= 0,
      let root = content["root"]?.string.flatMap(Digest.init(hex:)),
      let checksum = content["data"]?.string.flatMap(Digest.init(hex:))
    else { return nil }
    self.folder = folder
    self.storeID = storeID
    self.mark = LogMark(position: position, root: root, receipts: receipts)
    self.versions = versions
    layouts = content["layouts"]
    self.checksum = checksum
  }

  /// Turns a generation that is no longer written into a snapshot, in place.
  static func seal(_ generation: Generation, storeID: String) throws {
    try generation.environment.flush()
    try generation.markFlushed()
    let mark = try generation.mark
    let content: JSON = [
      "store": .string(storeID), "position": JSON(mark.position), "root": .string(mark.root.description),
      "receipts": JSON(mark.receipts),
      "projections": .object(generation.versions.sorted(by: <).map { JSON.Member($0, JSON($1)) }),
      "layouts": .object(generation.layouts.sorted(by: <).map { JSON.Member($0, .string($1)) }),
      "data": .string(
        try checksum(of: File(generation.folder.path(of: Environment.dataFile), .read)).description),
    ]
    let manifest: JSON = ["snapshot": content, "checksum": .string(checksum(of: content))]
    try generation.folder.write(manifest.indented + "\n", to: manifestFile)
  }

  /// Why this build and store cannot use the snapshot, judging by its manifest alone; nil if they can.
  func objection(storeID: String, catalog: Catalog) -> String? {
    guard self.storeID == storeID else { return "belongs to another store" }
    let changed = catalog.projections.first {
      versions[$0.name]?.integer != $0.version || layouts?[$0.name]?.string != $0.layout
    }?.name
    guard changed == nil, versions.members?.count == catalog.projections.count else {
      return "is outdated" + (changed.map { ", for projection '\($0)' has changed" } ?? "")
    }
    return nil
  }

  var isIntact: Bool {
    (try? Self.checksum(of: File(folder.path(of: Environment.dataFile), .read))) == checksum
  }

  /// Copies the snapshot's data into `destination`, and returns whether the data was intact.
  func copy(into destination: Folder) throws -> Bool {
    guard let data = try? File(folder.path(of: Environment.dataFile), .read) else { return false }
    // Hashing is slower than copying, so it runs on another core. `hashing.wait()` synchronizes `found`.
    nonisolated(unsafe) var found: Digest?
    let hashing = DispatchGroup()
    DispatchQueue(label: "tallybook.snapshot").async(group: hashing) { found = try? Self.checksum(of: data) }
    defer { hashing.wait() }
    try data.copy(data.size, to: File(destination.path(of: Environment.dataFile), .create))
    hashing.wait()
    return found == checksum
  }

  private static func checksum(of content: JSON) -> String {
    Digest(of: Array(content.description.utf8)).description
  }

  private static func checksum(of file: File) throws -> Digest {
    var offset = 0
    return try Digest {
      defer { offset += File.chunkSize }
      return try file.read(upTo: File.chunkSize, at: offset)
    }
  }
}
