import Foundation
import Tallybook

/// Converts an upload into the stored sizes: upright, in sRGB, and without metadata.
///
/// It runs the libvips programs `vips` and `vipsheader`. A decoder inside the server could not be stopped at
/// a deadline, and would parse untrusted bytes in the process that holds every user's key.
struct PictureConverter: Sendable {
  static let byteLimit = 20 << 20
  private static let pixelLimit = 50_000_000

  let seconds: Int

  /// Blocks for `seconds` at most.
  func sizes(of upload: [UInt8]) throws -> [PictureSize: [UInt8]] {
    let deadline = DispatchTime.now() + .seconds(seconds)
    guard let loader = Self.loader(for: upload) else { throw Refusal.badPicture }
    // Such as "stdin: 4032x3024 uchar, 3 bands, srgb, jpegload_source". No pixel is decoded for it.
    let header = String(
      decoding: try run(["vipsheader", "stdin"], on: upload, until: deadline), as: UTF8.self)
    guard let found = header.firstMatch(of: /(\d{1,9})x(\d{1,9}) \w+, (\d+) bands?, ([\w-]+), ([a-z]+)load/),
      found.5 == loader, let width = Int(found.1), let height = Int(found.2)
    else { throw Refusal.badPicture }
    guard width * height <= Self.pixelLimit else {
      throw Refusal.tooLarge(
        "too_many_pixels",
        "A picture may have 50 million pixels at most, and this one has \(width) by \(height).")
    }

    // Not WebP, in which libvips 8.14 keeps the metadata whatever it is told.
    let hasAlpha = found.3 == "2" || (found.3 == "4" && found.4 != "cmyk")
    let format = hasAlpha ? ".png[strip]" : ".jpg[strip,Q=85,optimize_coding]"
    var sizes: [PictureSize: [UInt8]] = [:]
    for size in PictureSize.allCases.reversed() {
      let command = [
        "vips", "thumbnail_source", "[descriptor=0]", format, String(size.pixels), "--size", "down",
        "--export-profile", "srgb", "--option-string", "fail_on=truncated", "--fail-on", "truncated",
      ]
      sizes[size] = try run(command, on: sizes[.full] ?? upload, until: deadline)
    }
    return sizes
  }

  /// Allows only the supported formats, so that no upload reaches the other decoders of libvips.
  private static func loader(for bytes: [UInt8]) -> Substring? {
    func has(_ text: String, at offset: Int) -> Bool { bytes.dropFirst(offset).starts(with: text.utf8) }
    if bytes.starts(with: [0xff, 0xd8, 0xff]) { return "jpeg" }
    if bytes.first == 0x89, has("PNG\r\n\u{1a}\n", at: 1) { return "png" }
    if has("RIFF", at: 0), has("WEBP", at: 8) { return "webp" }
    return ["heic", "heix", "heim", "heis", "hevc", "mif1", "msf1"].contains { has("ftyp" + $0, at: 4) }
      ? "heif" : nil
  }

  /// Runs a program and returns its output. Both directions use pipes, so no unencrypted picture touches the
  /// disk.
  private func run(_ command: [String], on input: [UInt8], until deadline: DispatchTime) throws -> [UInt8] {
    let (process, feed, output) = (Process(), Pipe(), Pipe())
    process.executableURL = URL(fileURLWithPath: "/usr/bin/env")
    process.arguments = command
    process.environment = ProcessInfo.processInfo.environment.filter { $0.key == "PATH" }.merging([
      "VIPS_BLOCK_UNTRUSTED": "1", "VIPS_CONCURRENCY": "1", "VIPS_DISC_THRESHOLD": "1g",
    ]) { $1 }
    (process.standardInput, process.standardOutput, process.standardError) = (
      feed, output, FileHandle.nullDevice
    )
    let ended = DispatchSemaphore(value: 0)
    process.terminationHandler = { _ in ended.signal() }
    try process.run()

    DispatchQueue.global().async {
      // The program may stop reading early, as when it needs only the header.
      try? feed.fileHandleForWriting.write(contentsOf: Data(input))
      try? feed.fileHandleForWriting.close()
    }
    let timeout = DispatchWorkItem { if process.isRunning { kill(process.processIdentifier, SIGKILL) } }
    DispatchQueue.global().asyncAfter(deadline: deadline, execute: timeout)
    defer { timeout.cancel() }
    let printed = try output.fileHandleForReading.readToEnd() ?? Data()
    try output.fileHandleForReading.close()
    ended.wait()

    switch (process.terminationReason, process.terminationStatus) {
    case (.exit, 0) where !printed.isEmpty: return Array(printed)
    case (.exit, 126), (.exit, 127):
      throw Refusal(
        .unavailable, reason: "no_libvips",
        message: "Pictures need the program \(command[0]) on the PATH. On Debian, install libvips-tools.")
    case _ where .now() >= deadline:
      throw Refusal.tooLarge(
        "picture_too_slow", "This picture cannot be decoded within \(seconds) s. Send a smaller one.")
    default: throw Refusal.badPicture
    }
  }
}

extension Refusal {
  fileprivate static let badPicture = invalid(
    "bad_picture", "The body must be the bytes of a whole JPEG, PNG, WebP or HEIC picture.")
}
