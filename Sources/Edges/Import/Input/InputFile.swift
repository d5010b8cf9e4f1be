import Foundation
import Tallybook

/// Gives the bytes of a file from front to back.
protocol ByteSource: AnyObject {
  /// The next bytes, or none at the end.
  func read() throws -> [UInt8]
}

/// A file to import, which may be compressed and can be read more than once.
final class InputFile {
  static let chunkSize = 1 << 16
  /// The size limit for formats that are read whole instead of streamed.
  static let largestWhole = 256 << 20

  let size: Int
  /// The path, if the input is a folder. Only Strava's archive may be a folder.
  let folder: String?
  /// The encoding of text without a byte-order mark, if it is not UTF-8.
  var encoding: String?
  /// The owner names found in the file, when its rows are imported for the user in the options.
  var namedOwners: Set<String> = []
  /// How far into the file the latest read came.
  private(set) var offset = 0
  /// What the reader assumed or ignored, for the report.
  private(set) var notes: [String] = []
  private let handle: FileHandle
  private var isValidated = false

  /// Opens the file at `path`, or standard input for `-`.
  init(path: String) throws {
    let descriptor = path == "-" ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { throw Self.systemFailure() }
    let opened = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    var status = stat()
    guard fstat(descriptor, &status) == 0 else { throw Self.systemFailure() }
    let type = status.st_mode & S_IFMT
    folder = type == S_IFDIR ? path : nil
    handle =
      type == S_IFREG || type == S_IFDIR
      ? opened : try Self.spool { Array(try opened.read(upToCount: Self.chunkSize) ?? Data()) }
    size = type == S_IFDIR ? 0 : Int(try handle.seekToEnd())
  }

  /// A file within an archive.
  init(copying source: any ByteSource) throws {
    folder = nil
    handle = try Self.spool(source.read)
    size = Int(try handle.seekToEnd())
  }

  func note(_ text: String) {
    guard notes.count <= 20, !notes.contains(text) else { return }
    notes.append(notes.count < 20 ? text : "There are more notes than can be listed.")
  }

  func bytes(at start: Int, count: Int = InputFile.chunkSize) throws -> [UInt8] {
    guard folder == nil else {
      throw Refusal.invalid("unreadable_file", "This is a folder. Name the files in it.")
    }
    let bytes = try [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
      let result = pread(handle.fileDescriptor, buffer.baseAddress, count, off_t(start))
      guard result >= 0 else { throw Self.systemFailure() }
      filled = result
    }
    offset = start + bytes.count
    return bytes
  }

  /// The text from its start. Of a zip with several files, `choose` picks one among their paths.
  ///
  /// The first call reads all of it, so that a wrong encoding or checksum is refused before any row is written.
  func text(choose: ([String]) -> String? = { _ in nil }) throws -> TextStream {
    func open() throws -> TextStream { try TextStream(content(choose: choose), encoding: encoding) }
    if !isValidated { try open().validate(reopen: open) }
    isValidated = true
    return try open()
  }

  /// All of the text, as UTF-8.
  func wholeText() throws -> [UInt8] {
    try checkSize(size)
    return try whole(text().next)
  }

  /// All of the bytes, unpacked.
  func wholeContent() throws -> [UInt8] {
    try checkSize(size)
    let source = try content { _ in nil }
    return try whole { try Optional(source.read()).flatMap { $0.isEmpty ? nil : $0 } }
  }

  /// Refuses a size over the limit for formats that are read whole.
  func checkSize(_ count: Int) throws {
    guard count > Self.largestWhole else { return }
    throw Refusal.tooLarge("file_too_large", "A file in this format may have 256 MiB at most.")
  }

  private func whole(_ next: () throws -> [UInt8]?) throws -> [UInt8] {
    var whole: [UInt8] = []
    while let block = try next() {
      try checkSize(whole.count + block.count)
      whole += block
    }
    return whole
  }

  private func content(choose: ([String]) -> String?) throws -> any ByteSource {
    switch try compression {
    case .zip: try ZipArchive(self, choose: choose)
    case .gzip: try GzipStream(self)
    case nil: UncompressedSource(self)
    }
  }

  private final class UncompressedSource: ByteSource {
    let file: InputFile
    var offset = 0

    init(_ file: InputFile) { self.file = file }

    func read() throws -> [UInt8] {
      let bytes = try file.bytes(at: offset)
      offset += bytes.count
      return bytes
    }
  }

  /// Copies a stream to an unlinked temporary file, since resolving ambiguities takes an extra pass over the input.
  private static func spool(_ read: () throws -> [UInt8]) throws -> FileHandle {
    var template = Array((NSTemporaryDirectory() + "/tally-import-XXXXXX").utf8CString)
    let descriptor = mkstemp(&template)
    guard descriptor >= 0, unlink(template) == 0 else { throw systemFailure() }
    let copy = FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    do {
      while case let bytes = try read(), !bytes.isEmpty { try copy.write(contentsOf: bytes) }
    } catch  where !(error is Refusal) {
      throw systemFailure()
    }
    return copy
  }

  private static func systemFailure() -> Refusal {
    .invalid("unreadable_file", "The file can't be read: \(String(cString: strerror(errno))).")
  }
}
