import Foundation

/// A folder of small files, which only their owner may read.
struct Folder: Sendable {
  let url: URL

  init(_ url: URL) { self.url = url }

  subscript(folder name: String) -> Folder { Folder(url.appending(path: name)) }

  /// The names of the files, except temporary files that a crash left behind.
  func names() throws -> [String] {
    guard exists else { return [] }
    return try FileManager.default.contentsOfDirectory(atPath: url.path).filter { !$0.hasPrefix(".") }
      .sorted()
  }

  /// Nil if there is no such file.
  func read(_ name: String) throws -> Data? {
    do { return try Data(contentsOf: url.appending(path: name)) } catch CocoaError.fileReadNoSuchFile {
      return nil
    }
  }

  /// Replaces a file atomically. With `durably`, the file is flushed to disk before this returns.
  func write(_ data: Data, to name: String, durably: Bool) throws {
    try create()
    let draft = url.appending(path: "." + name)
    do {
      try data.write(to: draft)
      if durably { try Self.flush(draft) }
      guard rename(draft.path, url.appending(path: name).path) == 0 else { throw POSIXError.latest }
    } catch {
      try? FileManager.default.removeItem(at: draft)
      throw error
    }
    if durably { try Self.flush(url) }
  }

  func remove(_ name: String, durably: Bool = false) throws {
    guard unlink(url.appending(path: name).path) == 0 || errno == ENOENT else { throw POSIXError.latest }
    if durably, exists { try Self.flush(url) }
  }

  func removeAll() throws { if exists { try FileManager.default.removeItem(at: url) } }

  func create() throws {
    guard !exists else { return }
    let parent = Folder(url.deletingLastPathComponent())
    try parent.create()
    guard mkdir(url.path, 0o700) == 0 || errno == EEXIST else { throw POSIXError.latest }
    try Self.flush(parent.url)
  }

  private var exists: Bool { FileManager.default.fileExists(atPath: url.path) }

  private static func flush(_ url: URL) throws {
    let descriptor = open(url.path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { throw POSIXError.latest }
    defer { close(descriptor) }
    #if canImport(Darwin)
      // Apple's fsync leaves the data in the drive's own cache.
      if fcntl(descriptor, F_FULLFSYNC) == 0 { return }
    #endif
    guard fsync(descriptor) == 0 else { throw POSIXError.latest }
  }
}

extension POSIXError {
  fileprivate static var latest: POSIXError { POSIXError(POSIXErrorCode(rawValue: errno) ?? .EIO) }
}

extension String {
  /// A short name for a file that stands for this text: its FNV-1a hash, which is the same in every run.
  var fileName: String {
    String(utf8.reduce(0xcbf2_9ce4_8422_2325 as UInt64) { ($0 ^ UInt64($1)) &* 0x100_0000_01b3 }, radix: 16)
  }
}
