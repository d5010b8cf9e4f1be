import Foundation
import Testing

@testable import TallybookImport

@Suite struct ArchiveTests {
  private let export = Array(AppleHealthTests.export(AppleHealthTests.steps(120)).utf8)

  @Test func theExportIsFoundAmongOtherFiles() throws {
    let zip = packed([
      "__MACOSX/a/._export.xml": [0, 5], "a/export_cda.xml": Array("<ClinicalDocument/>".utf8),
      "a/workout-routes/route.gpx": [], "a/exportar.xml": export,
    ])
    #expect(try ImportFormat.appleHealth.rows(bytes: zip).map(\.content.sample?.value) == [120])
  }

  @Test(arguments: [false, true]) func anyFormatMayBeCompressed(asGzip: Bool) throws {
    let file = packed(["edges.txt": Array("1 2\n".utf8)], asGzip: asGzip)
    #expect(try ImportFormat.edges.rows(bytes: file) == [FileRow(line: 1, content: .friendship("1", "2"))])
  }

  @Test(arguments: [false, true]) func aCutArchiveIsRefused(asGzip: Bool) {
    let file = packed(["export.xml": export], asGzip: asGzip).dropLast(30)
    #expect(ImportFormat.appleHealth.refusal(bytes: file)?.reason == "damaged_archive")
  }

  @Test func namesMayBeInAnyScript() throws {
    var zip = packed(["导出/导出_cda.xml": Array("<ClinicalDocument/>".utf8), "导出/导出.xml": export])
    // Marks the names as UTF-8, in the local headers and in the directory.
    for (mark, flags) in [([0x50, 0x4b, 3, 4], 7), ([0x50, 0x4b, 1, 2], 9)] as [([UInt8], Int)] {
      for header in zip.ranges(of: mark) { zip[header.lowerBound + flags] |= 8 }
    }
    #expect(try ImportFormat.appleHealth.rows(bytes: zip).map(\.content.sample?.value) == [120])
  }

  @Test func gzipsChecksumIsChecked() throws {
    var file = packed(["edges.txt": Array("1 2\n".utf8)], asGzip: true)
    #expect(try ImportFormat.edges.rows(bytes: file + file + [0, 0]).count == 2)
    file[file.count - 8] ^= 1
    #expect(ImportFormat.edges.refusal(bytes: file)?.reason == "damaged_archive")
  }

  @Test func aBombIsRefused() {
    let zip = packed(["export.xml": Array("<HealthData>".utf8) + Array(repeating: 32, count: 40 << 20)])
    #expect(ImportFormat.appleHealth.refusal(bytes: zip)?.reason == "zip_bomb")
  }

  @Test func aSpreadsheetIsNamedAsSuch() {
    let zip = packed(["[Content_Types].xml": [], "xl/workbook.xml": []])
    #expect(ImportFormat.activity.refusal(bytes: zip)?.message.contains("Save it as CSV") == true)
  }
}
