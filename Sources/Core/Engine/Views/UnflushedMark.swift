import TallybookLog

/// The file that says that views have writes which may not have reached the disk, and names the memory that holds
/// them. It is outside LMDB, whose pages are in doubt.
///
/// Marked views are sound as long as that memory lasts. A process knows that it has lasted if it arrives at the same
/// name, or if another process, which may see another boot id or mount, still has the views open.
struct UnflushedMark {
  private static let name = "unflushed"
  /// The mark gets this once the rest is on the disk, so that one whose flush failed or was never reached is not
  /// relied on.
  private static let ending = "\n"

  let folder: Folder

  var exists: Bool { folder.contains(Self.name) }

  /// Returns once the mark is on the disk.
  func set() throws {
    guard folder.text(of: Self.name)?.hasSuffix(Self.ending) != true else { return }
    let file = try File(folder.path(of: Self.name), .create)
    let identity = file.cacheIdentity
    try folder.write(identity, to: Self.name)
    try file.write(Array((identity + Self.ending).utf8), at: 0)
  }

  func remove() throws { try folder[Self.name].remove() }

  /// Throws an error of kind `damaged` if the views may have lost writes. Otherwise it gives a shared lock, which
  /// tells other processes so for as long as it is kept.
  func vouch() throws -> File {
    guard folder.contains(Environment.dataFile) else {
      throw StoreError(.damaged, "\(folder.path) has lost its data.")
    }
    let data = try File(folder.path(of: Environment.dataFile), .read)
    guard try isOfThisMemory || isHeldElsewhere(data) else {
      throw StoreError(
        .damaged, "\(folder.path) was not flushed before a restart, a new mount of its volume, or a copy.")
    }
    try data.lock(shared: true)
    return data
  }

  private var isOfThisMemory: Bool {
    guard let file = try? File(folder.path(of: Self.name), .read),
      let text = try? file.read(upTo: 512, at: 0)
    else { return !exists }
    // An unfinished mark is one that is being written, before any change to the views.
    return (file.cacheIdentity + Self.ending).utf8.starts(with: text)
  }

  /// Processes ask in turn, since asking takes the lock for a moment.
  private func isHeldElsewhere(_ data: File) throws -> Bool {
    try File(folder.path, .read).holding {
      defer { data.unlock() }
      return !data.tryLock()
    }
  }
}
