import Foundation
import Tallybook
import Testing

@testable import TallybookImport

@Suite struct TextStreamTests {
  private func lines(_ bytes: some Sequence<UInt8>, in encoding: String? = nil) throws -> [String] {
    let file = try InputFile(holding: bytes)
    file.encoding = encoding
    return try LineReader(file).sample(.max).map(\.text)
  }

  @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian, .utf32LittleEndian])
  func unicodeIsReadAcrossBlocks(encoding: String.Encoding) throws {
    let expected = (0..<9000).map { "line \($0): café 🍅" }
    let data = try #require(("\u{feff}" + expected.joined(separator: "\r\n")).data(using: encoding))
    #expect(try lines(data) == expected)
  }

  @Test func oneLongLineKeepsItsCharacters() throws {
    let line = "x" + String(repeating: "é🍅", count: 40_000)
    #expect(try lines(line.utf8) == [line])
  }

  @Test func anEncodingIsReadOnlyIfItIsNamed() throws {
    #expect(try lines([0xcc, 0xe8, 0xf0], in: "windows-1251") == ["Мир"])
    #expect(try lines([0x93, 0xe9, 0x80, 0x94], in: "windows-1252") == ["“é€”"])
    #expect(try lines([0x93, 0xfa, 0x96, 0x7b], in: "shift_jis") == ["日本"])
    #expect(
      ImportFormat.edges.refusal(bytes: "1 2\n3 4\n".utf8.flatMap { [$0, 0] })?.message.contains("--encoding")
        == true)
  }

  @Test(
    arguments: [(nil, [0xcc, 0xe8]), (nil, [0xc3]), ("windows-1251", [0x98]), ("shift_jis", [0x93])]
      as [(String?, [UInt8])])
  func aFaultAtTheEndIsRefusedBeforeTheFirstRow(encoding: String?, fault: [UInt8]) throws {
    let file = try InputFile(holding: Array(String(repeating: "1 2\r\n", count: 30_000).utf8) + fault)
    var options = ImportOptions()
    options.encoding = encoding
    let refusal = #expect(throws: Refusal.self) { try ImportFormat.edges.reader(of: file, options: options) }
    #expect(refusal?.message.contains(/line 30001 .*--encoding/) == true)
  }

  @Test func anyLineEndCounts() throws {
    let read = try LineReader(InputFile(holding: "a\rb\r\n\nc\nd".utf8)).sample(9)
    #expect(read.map { "\($0.number)\($0.text)" } == ["1a", "2b", "4c", "5d"])
  }

  @Test func aLineHasALimit() {
    #expect(ImportFormat.edges.refusal(String(repeating: "1", count: 1_100_000))?.reason == "line_too_long")
  }

  @Test(arguments: ImportFormat.allCases) func binaryFilesAreRefused(format: ImportFormat) {
    #expect(format.refusal(bytes: (0..<400).map { UInt8($0 % 251) })?.reason == "wrong_format")
  }

  @Test(arguments: ImportFormat.allCases) func proseIsRefused(format: ImportFormat) {
    #expect(format.refusal("Dear all,\n\nplease find the files attached.\nBest wishes to you\n") != nil)
  }

  @Test(arguments: ImportFormat.allCases.filter { $0 != .openPomodoro })
  func emptyFilesAreRefused(format: ImportFormat) { #expect(format.refusal(" \n")?.reason == "empty_file") }
}
