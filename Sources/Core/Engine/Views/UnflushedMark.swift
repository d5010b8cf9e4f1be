import TallybookLog

/// A marker file that says that the views have writes that may not be on disk, and identifies the page cache
/// that holds those writes. The marker is kept outside LMDB, since LMDB's pages are what may be lost.
///
/// Marked views can be trusted as long as that page cache exists. It still exists if this process computes
/// the same identity, or if another process, which may see another boot id or mount, still has the views
/// open.
struct UnflushedMark {
  private static let name = "unflushed"
  /// Appended only after the identity is on disk, so that a mark that was never flushed is not relied on.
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

  /// Throws an error of kind `damaged` if the views may have lost writes. Otherwise returns a shared lock which, while
  /// held, tells other processes that the views are sound.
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
    // An incomplete mark is still being written, so the views have not been changed yet.
    return (file.cacheIdentity + Self.ending).utf8.starts(with: text)
  }

  /// The check briefly takes the lock itself, so the folder's lock lets only one process check at a time.
  private func isHeldElsewhere(_ data: File) throws -> Bool {
    try File(folder.path, .read).holding {
      defer { data.unlock() }
      return !data.tryLock()
    }
  }
}
