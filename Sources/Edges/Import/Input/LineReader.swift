import Tallybook

/// A line of a file, numbered from 1.
struct Line {
  var number: Int
  var text: String
  /// The line end as it was written; empty where the file stops without one.
  var end = "\n"

  /// Whether this is the code fence that comes along with text that is copied from a chat or a README.
  var isFence: Bool { text.utf8.starts(with: "```".utf8) }

  /// Whether it starts with `#`, other than in a spreadsheet's `#REF!`, `#N/A` or `####`.
  var isComment: Bool {
    text.utf8.first == UInt8(ascii: "#") && text.prefixMatch(of: /#(?:[A-Z\/0]+[!?]|N\/A|##+[,;\t])/) == nil
  }
}

/// Cuts text into lines, at LF, CRLF or CR.
final class LineReader {
  static let longestLine = 1 << 20

  private let stream: TextStream
  private let last: Int
  private var block: [UInt8] = []
  private var offset = 0
  private var number = 0

  init(_ file: InputFile, lines: Range<Int> = 1..<Int.max) throws {
    stream = try file.text()
    last = lines.upperBound - 1
    for _ in 1..<lines.lowerBound { _ = try next() }
  }

  func next() throws -> Line? {
    guard number < last else { return nil }
    var bytes: [UInt8] = []
    var end = ""
    while end.isEmpty, try hasMore() {
      let stop = block[offset...].firstIndex { $0 == 10 || $0 == 13 } ?? block.count
      bytes += block[offset..<stop]
      offset = stop
      guard bytes.count <= Self.longestLine else {
        throw Refusal.tooLarge("line_too_long", "Line \(number + 1) is longer than 1 MiB.")
      }
      if stop < block.count { end = try lineEnd() }
    }
    guard !(bytes.isEmpty && end.isEmpty) else { return nil }
    number += 1
    // Files that were joined keep their byte-order marks.
    let text = bytes.dropFirst(bytes.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0)
    return Line(number: number, text: String(decoding: text, as: UTF8.self), end: end)
  }

  /// The first lines that are not blank, up to about 1 MiB of them.
  func sample(_ count: Int) throws -> [Line] {
    var lines: [Line] = []
    var size = 0
    while lines.count < count, size <= Self.longestLine, let line = try next() {
      guard !line.text.trimmed.isEmpty else { continue }
      lines.append(line)
      size += line.text.utf8.count
    }
    return lines
  }

  private func lineEnd() throws -> String {
    offset += 1
    if block[offset - 1] == 10 { return "\n" }
    guard try hasMore(), block[offset] == 10 else { return "\r" }
    offset += 1
    return "\r\n"
  }

  private func hasMore() throws -> Bool {
    while offset == block.count {
      guard let next = try stream.next() else { return false }
      (block, offset) = (next, 0)
    }
    return true
  }
}

extension Refusal {
  static let emptyFile = invalid("empty_file", "The file is empty.")
}

extension InputFile {
  /// Visits the lines of a file in a format whose rows are collected.
  func forEachLine(_ visit: (Line) throws -> Void) throws {
    try checkSize(size)
    guard try !LineReader(self).sample(1).isEmpty else { throw Refusal.emptyFile }
    let reader = try LineReader(self)
    var read = 0
    while let line = try reader.next() {
      read += line.text.utf8.count + 1
      try checkSize(read - 1)
      if !line.isFence { try visit(line) }
    }
  }
}
