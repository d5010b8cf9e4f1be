import Foundation
import Tallybook
import TallybookCExpat

/// Takes the elements of an XML file. Names come without their prefix, and in lower case.
protocol XMLHandler: AnyObject {
  /// `path` ends with the element itself.
  func start(_ path: [String], _ attributes: XMLAttributes, line: Int) throws
  /// `text` is what stands between the last tag and the element's end.
  func end(_ path: [String], text: () -> String) throws
  /// Repairs a producer's known faults in a block of whole tags.
  func repair(_ block: inout [UInt8])
}

extension XMLHandler {
  func repair(_ block: inout [UInt8]) {}
}

/// An element's attributes, valid only during the call that lends them.
struct XMLAttributes {
  fileprivate let pairs: UnsafeMutablePointer<UnsafePointer<CChar>?>

  /// The value of an attribute, whatever its prefix and letter case.
  subscript(name: StaticString) -> String? {
    let wanted = UnsafeRawPointer(name.utf8Start).assumingMemoryBound(to: CChar.self)
    var pair = pairs
    while let key = pair[0], let value = pair[1] {
      if strcasecmp(withoutPrefix(key), wanted) == 0 { return String(cString: value) }
      pair += 2
    }
    return nil
  }
}

private func withoutPrefix(_ name: UnsafePointer<CChar>) -> UnsafePointer<CChar> {
  strchr(name, 58).map { UnsafePointer($0) + 1 } ?? name
}

/// Streams an XML file through expat. The parser never sees a DTD, so it can expand or fetch no entity.
final class XMLStream {
  private static let deepest = 100
  private static let longestToken = 4 << 20

  private let parser: XML_Parser?
  private let stream: TextStream
  private let handler: any XMLHandler
  private let root: String
  private var pending: [UInt8]
  private var path: [String] = []
  private var text: [UInt8] = []
  /// The bytes given to the parser since its last callback.
  private var unparsed = 0
  private var failure: (any Error)?
  private var isDone = false

  /// Refuses a file whose outermost element is not `root`, or that plainly lacks its end.
  init(_ file: InputFile, root: String, handler: any XMLHandler, choose: ([String]) -> String? = { _ in nil })
    throws
  {
    self.handler = handler
    self.root = root
    stream = try file.text(choose: choose)
    pending = try XMLProlog.skip(in: stream, to: root)
    // Created last, since `deinit` does not run if the initializer throws before every property is set.
    parser = XML_ParserCreate("UTF-8")
    if try file.compression == nil { try refuseIfCutShort(file) }

    XML_SetUserData(parser, Unmanaged.passUnretained(self).toOpaque())
    XML_SetElementHandler(
      parser,
      { context, name, pairs in XMLStream.run(context) { try $0.start(name!, XMLAttributes(pairs: pairs!)) }
      },
      { context, _ in XMLStream.run(context) { try $0.end() } })
    XML_SetCharacterDataHandler(parser) { context, start, count in
      XMLStream.run(context) { stream in
        if stream.text.count < LineReader.longestLine {
          stream.text += Bytes(start: start, count: Int(count))
        }
      }
    }
  }

  deinit { XML_ParserFree(parser) }

  /// Hands the next part of the file to the handler. False if there was none.
  func advance() throws -> Bool {
    guard !isDone else { return false }
    let fresh = try stream.next()
    isDone = fresh == nil
    pending += fresh ?? []
    let lastTag = isDone ? nil : pending.lastIndex(of: UInt8(ascii: "<"))
    let end = lastTag.flatMap { $0 > 0 ? $0 : nil } ?? pending.count
    var block = Array(pending[..<end])
    pending.removeFirst(end)
    handler.repair(&block)

    let status = block.withUnsafeBytes { bytes in
      XML_Parse(parser, bytes.bindMemory(to: CChar.self).baseAddress, Int32(bytes.count), isDone ? 1 : 0)
    }
    if let failure { throw failure }
    guard status == XML_STATUS_OK else { throw malformed() }
    // Expat defers parsing an incomplete token until its input has doubled.
    unparsed += block.count
    guard unparsed <= 3 * Self.longestToken else { throw tagTooLong }
    return true
  }

  private var line: Int { Int(XML_GetCurrentLineNumber(parser)) }

  private var tagTooLong: Refusal { .tooLarge("tag_too_long", "A tag at line \(line) is longer than 4 MiB.") }

  private static func run(_ context: UnsafeMutableRawPointer?, _ step: (XMLStream) throws -> Void) {
    let stream = Unmanaged<XMLStream>.fromOpaque(context!).takeUnretainedValue()
    guard stream.failure == nil else { return }
    stream.unparsed = 0
    do {
      try step(stream)
    } catch {
      stream.failure = error
      XML_StopParser(stream.parser, 0)
    }
  }

  private func start(_ name: UnsafePointer<CChar>, _ attributes: XMLAttributes) throws {
    guard XML_GetCurrentByteCount(parser) <= Self.longestToken else { throw tagTooLong }
    guard path.count < Self.deepest else {
      throw Refusal.tooLarge(
        "nested_too_deep", "The XML is nested over \(Self.deepest) deep at line \(line).")
    }
    path.append(String(cString: withoutPrefix(name)).lowercasedASCII)
    text.removeAll(keepingCapacity: true)
    try handler.start(path, attributes, line: line)
  }

  private func end() throws {
    try handler.end(path) { String(decoding: text, as: UTF8.self).trimmed }
    text.removeAll(keepingCapacity: true)
    path.removeLast()
  }

  private func malformed() -> Refusal {
    let code = XML_GetErrorCode(parser)
    if [XML_ERROR_NO_ELEMENTS, XML_ERROR_UNCLOSED_TOKEN, XML_ERROR_PARTIAL_CHAR].contains(code) {
      return cutShort
    }
    return .invalid(
      "malformed_xml", "The XML is damaged at line \(line): \(String(cString: XML_ErrorString(code))).")
  }

  private var cutShort: Refusal {
    .invalid("truncated", "The file is cut short: it does not end with </\(root)>. Export or copy it again.")
  }

  /// Checks the end of the file first, so that a truncated file is refused before any of it is imported.
  private func refuseIfCutShort(_ file: InputFile) throws {
    let tail = try file.bytes(at: max(0, file.size - InputFile.chunkSize)).filter { $0 > 32 && $0 < 128 }
    let ending = String(decoding: tail, as: UTF8.self).lowercasedASCII
    let name = root.lowercasedASCII
    let isOneEmptyElement = tail.count { $0 == UInt8(ascii: "<") } <= 2 && ending.hasSuffix("/>")
    guard ending.contains("/\(name)>") || ending.contains(":\(name)>") || isOneEmptyElement else {
      throw cutShort
    }
  }
}
