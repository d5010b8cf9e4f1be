import Tallybook

/// A file's text as blocks of UTF-8. The file is in UTF-8, unless a byte-order mark or the user says otherwise.
final class TextStream {
  private static let marks: KeyValuePairs<String, [UInt8]> = [
    "UTF-8": [0xef, 0xbb, 0xbf], "UTF-32LE": [0xff, 0xfe, 0, 0], "UTF-32BE": [0, 0, 0xfe, 0xff],
    "UTF-16LE": [0xff, 0xfe], "UTF-16BE": [0xfe, 0xff],
  ]

  private let source: any ByteSource
  private let encoding: String
  private let isMarked: Bool
  private let transcoder: Transcoder?
  private var first: [UInt8]

  init(_ source: any ByteSource, encoding named: String?) throws {
    let start = try source.read()
    let mark = Self.marks.first { start.starts(with: $0.value) }
    self.source = source
    encoding = mark?.key ?? named ?? "UTF-8"
    isMarked = mark != nil
    transcoder = encoding == "UTF-8" ? nil : Transcoder(from: encoding)
    first = Array(start.dropFirst(mark?.value.count ?? 0))
  }

  /// The next block, which may end within a character, or nil at the end.
  func next() throws -> [UInt8]? {
    while true {
      let bytes = first.isEmpty ? try source.read() : exchange(&first, with: [])
      let text = transcoder?.convert(bytes) ?? bytes
      if !text.isEmpty { return text }
      if bytes.isEmpty { return nil }
    }
  }

  /// Reads to the end, and refuses what is not text in the encoding.
  ///
  /// - Parameter reopen: Gives the text from its start, in which to count the lines before a fault.
  func validate(reopen: () throws -> TextStream) throws {
    var pending: [UInt8] = []
    var passed = 0
    repeat {
      let fresh = try next()
      pending += fresh ?? []
      if passed == 0, !isMarked { try refuseBinary(pending.prefix(512)) }
      let lastStart = pending.suffix(4).lastIndex { !UTF8.isContinuation($0) }
      let block = pending[..<(fresh == nil ? pending.count : lastStart ?? pending.count)]
      guard block.withUnsafeBufferPointer({ String(validating: $0, as: UTF8.self) != nil }) else {
        let sound = zip(block, String(decoding: block, as: UTF8.self).utf8).prefix { $0 == $1 }.count
        throw wrongEncoding(line: try reopen().line(at: passed + sound))
      }
      passed += block.count
      pending = Array(pending[block.endIndex...])
    } while !pending.isEmpty
  }

  private func line(at offset: Int) throws -> Int {
    var (line, rest, previous) = (1, offset, UInt8(0))
    while rest > 0, let block = try next() {
      for byte in block.prefix(rest) {
        if byte == 13 || byte == 10 && previous != 13 { line += 1 }
        previous = byte
      }
      rest -= block.count
    }
    return line
  }

  /// This also catches UTF-16 without a byte-order mark, which can be valid UTF-8.
  private func refuseBinary(_ start: ArraySlice<UInt8>) throws {
    guard start.count(where: { $0 < 9 || (14..<27).contains($0) }) > 4 else { return }
    throw Refusal.invalid(
      "wrong_format",
      "From line 1 on this is binary data, not text in \(encoding). If it is text, name its encoding with "
        + "--encoding, as in --encoding utf-16le.")
  }

  private func wrongEncoding(line: Int) -> Refusal {
    let advice =
      isMarked
      ? "The file's byte-order mark says that it is, and overrules --encoding. Mend that line."
      : "Name the file's encoding with --encoding, as in --encoding windows-1252, or save it as UTF-8."
    return .invalid("wrong_encoding", "The text on line \(line) is not in \(encoding). \(advice)")
  }
}
