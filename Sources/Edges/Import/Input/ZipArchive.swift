import Foundation
import Tallybook
import TallybookCArchive

/// The files of a zip, one after another, unpacked by libarchive as they are read.
final class ZipArchive: ByteSource {
  private let file: InputFile
  private let archive = archive_read_new()
  private let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: InputFile.chunkSize, alignment: 1)
  /// libarchive converts names to the thread's locale, and loses those that it cannot convert.
  private let locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nil)
  private var offset = 0
  private var unpacked = 0

  init(_ file: InputFile) throws {
    self.file = file
    // This reader starts from the directory at the end, so it notices at once that a zip is cut short.
    archive_read_support_format_zip_seekable(archive)
    archive_read_set_callback_data(archive, Unmanaged.passUnretained(self).toOpaque())
    archive_read_set_read_callback(archive) { _, context, block in ZipArchive.from(context).fill(block) }
    archive_read_set_seek_callback(archive) { _, context, offset, whence in
      ZipArchive.from(context).seek(Int(offset), from: whence)
    }
    guard archive_read_open1(archive) == ARCHIVE_OK else { throw damage() }
  }

  /// Opens the zip's only file, or the one that `choose` picks among their paths.
  convenience init(_ file: InputFile, choose: ([String]) -> String?) throws {
    let paths = try ZipArchive(file).paths()
    guard !paths.contains("[Content_Types].xml"), !paths.contains("mimetype") else {
      throw Refusal.invalid("wrong_format", "This is an office document. Save it as CSV or as plain text.")
    }
    guard let wanted = paths.count == 1 ? paths.first : choose(paths) else {
      throw Refusal.invalid(
        "no_member", "The zip holds \(paths.count) files. Unpack it, and name the ones to import.")
    }
    try self.init(file)
    while let path = try nextPath(), path != wanted {}
  }

  deinit {
    archive_read_free(archive)
    buffer.deallocate()
    if let locale { freelocale(locale) }
  }

  func paths() throws -> [String] {
    var paths: [String] = []
    while let path = try nextPath() { paths.append(path) }
    return paths
  }

  /// Moves on to the next file that is not hidden.
  func nextPath() throws -> String? {
    let previous = uselocale(locale)
    defer { uselocale(previous) }
    while true {
      var entry: OpaquePointer?
      let status = archive_read_next_header(archive, &entry)
      if status == ARCHIVE_EOF { return nil }
      guard status >= ARCHIVE_WARN else { throw damage() }
      let name = archive_entry_pathname(entry).map { String(cString: $0) }
      let path = name ?? "\(archive_file_count(archive))"
      let isHidden = path.split(separator: "/").last?.hasPrefix(".") ?? true
      if !isHidden, archive_entry_filetype(entry) != S_IFDIR { return path }
    }
  }

  /// The next bytes of the current file.
  func read() throws -> [UInt8] {
    let bytes = try [UInt8](unsafeUninitializedCapacity: InputFile.chunkSize) { buffer, filled in
      let count = archive_read_data(archive, buffer.baseAddress, InputFile.chunkSize)
      guard count >= 0 else { throw damage() }
      filled = count
    }
    unpacked += bytes.count
    try file.refuseBomb(unpacked: unpacked)
    return bytes
  }

  private func damage() -> Refusal { .damagedArchive(archive_error_string(archive)) }

  private static func from(_ context: UnsafeMutableRawPointer?) -> ZipArchive {
    Unmanaged<ZipArchive>.fromOpaque(context!).takeUnretainedValue()
  }

  private func fill(_ block: UnsafeMutablePointer<UnsafeRawPointer?>?) -> Int {
    guard let bytes = try? file.bytes(at: offset) else { return -1 }
    offset += bytes.count
    buffer.copyBytes(from: bytes)
    block?.pointee = UnsafeRawPointer(buffer.baseAddress)
    return bytes.count
  }

  private func seek(_ distance: Int, from whence: Int32) -> Int64 {
    let target = distance &+ (whence == SEEK_END ? file.size : whence == SEEK_CUR ? offset : 0)
    guard target >= 0 else { return Int64(ARCHIVE_FATAL) }
    offset = min(target, file.size)
    return Int64(offset)
  }
}
