import Foundation

/// Turns text in another encoding into UTF-8, with iconv.
final class Transcoder {
  /// A byte that never occurs in UTF-8. It replaces invalid input, so that the error can name the line.
  private static let invalid: UInt8 = 0xff

  private let converter: iconv_t
  /// The start of a character that the last block left unfinished.
  private var pending: [UInt8] = []

  /// Nil if the encoding is unknown.
  init?(from encoding: String) {
    // A suffix such as `//IGNORE` would make iconv drop or guess what it cannot read.
    guard !encoding.isEmpty, !encoding.contains("/"), let opened = iconv_open("UTF-8", encoding),
      Int(bitPattern: opened) != -1
    else { return nil }
    converter = opened
  }

  deinit { iconv_close(converter) }

  /// Converts the next block. An empty block is the end of the text.
  func convert(_ block: [UInt8]) -> [UInt8] {
    guard pending.isEmpty || !block.isEmpty else { return fail() }
    var input = (pending + block).map(CChar.init(bitPattern:))
    var output = [CChar](repeating: 0, count: 12 * input.count + 16)
    var (unread, room) = (input.count, output.count)
    let isSound = input.withUnsafeMutableBufferPointer { input in
      output.withUnsafeMutableBufferPointer { output in
        var (from, to) = (block.isEmpty ? nil : input.baseAddress, output.baseAddress)
        return iconv(converter, &from, &unread, &to, &room) >= 0 || errno == EINVAL
      }
    }
    pending = input.suffix(unread).map(UInt8.init(bitPattern:))
    return output.dropLast(room).map(UInt8.init(bitPattern:)) + (isSound ? [] : fail())
  }

  private func fail() -> [UInt8] {
    pending = []
    return [Self.invalid]
  }
}
