import Tallybook
import Testing

@testable import TallybookReport

struct ChartTests {
  private func plot(_ values: [Double]) -> Plot {
    Plot(labels: values.indices.map { "day \($0 + 1)" }, series: [Plot.Series(name: "steps", values: values)])
  }

  @Test func aCondensedPlotAveragesEachRunOverItsOwnLength() {
    let condensed = plot([1, 2, 3, 10, 20, 30, 7]).condensed(to: 3)
    #expect(condensed.labels == ["day 1", "day 4", "day 7"])
    #expect(condensed.series[0].values == [2, 20, 7] && condensed.span == 3)
  }

  @Test(arguments: [
    (0, ["0", "1"]), (4, ["0", "1", "2", "3", "4"]), (9, ["0", "5", "10"]),
    (7001, ["0", "2,000", "4,000", "6,000", "8,000"]),
  ])
  func theAxisEndsAtARoundValueAboveThePeak(peak: Int, labels: [String]) {
    let source = ColumnChart("Steps", plot([0, Double(peak)])).markup.source
    #expect(source.matches(of: /text-anchor="end">([^<]*)/).map { String($0.1) } == labels)
  }

  @Test func aLongRangeSaysThatItsColumnsAreMeans() {
    let source = ColumnChart("Steps", plot(Array(repeating: 1, count: 365)), meanOver: 7).markup.source
    #expect(source.contains("each column is the mean of 4 days") && !source.contains("7-day mean"))
    #expect(source.ranges(of: "<rect").count == 92)
  }

  @Test func onlyADayWithoutAnythingIsBlankInTheCalendar() throws {
    let monday = try #require(LocalDate("2026-03-02"))
    let days = [0, 1, 25, 26, 75, 76, 100].enumerated().map { (date: monday.advanced(by: $0), count: $1) }
    let source = CalendarChart(days: days, noun: "point").markup.source
    #expect(source.matches(of: /<rect class="points s(\d)"/).map(\.1) == ["0", "1", "1", "2", "3", "4", "4"])
    #expect(source.contains("<title>3 Mar 2026: 1 point</title>"))
  }
}
