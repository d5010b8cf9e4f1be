import Foundation
import Tallybook
import TallybookSimulation

@testable import TallybookImport

extension FuzzTarget {
  /// Single values: as the interface spells them, and as people write them in files.
  static func values() -> FuzzTarget {
    let times = ["2026-03-02T20:05:00+01:00", "0001-01-02t00:00:00.12345z", "2024-02-29 23:59:60-23:59"]
    let dates = [
      "Tue, 12 April 2016 1:05:09.5 pm GMT+2", "4/12/16 12am", "20160412T130509Z", "12.04.2016", "42472.5",
      "1460466309", "Apr 12th, 2016", "2016-04-12 13:05:09 -0700",
    ]
    let numbers = ["1,234.5", "1.234,5 km", "1 234", "-1.2E+3", "1,23,456", "１２’３４５", "107.0"]
    return FuzzTarget(parsers: [
      .text("time", times, check: checkTime),
      .text("date", ["2024-02-29", "0001-01-01", "9999-12-31"]) { text in
        guard let date = LocalDate(text) else { return }
        try ensure(date.description, is: text)
        try ensure(date.ordinal * 86_400, is: secondsByLibc(text + "T00:00:00"))
      },
      .text(
        "zone", ["Europe/Madrid", "America/Argentina/Salta", "Etc/GMT+5", "UTC", "+05:30"], check: checkZone),
      .text("amount", ["12.3455", "-0.001", "1e3", "9223372036854775.7", "25E-4"], check: checkAmount),
      .text("name", ["news", "wall:s1", "user:a:b", "custom:karma", "show:s1", "health", "22:30", "81ff"]) {
        text in
        try checkSpelling(FeedID(text))
        try checkSpelling(BoardID(text))
        try checkSpelling(TimeOfDay(text))
        try checkSpelling(PageCursor(text))
      },
      .text("written-date", times + dates, check: checkWrittenDate),
      .text("written-number", numbers, check: checkWrittenNumber),
      .text("html", ["<p>a &amp; b&#233;&#x1F600;&#150;<br/>x<sup>2</sup> <img src=a>&nosuch;</p>"]) { text in
        _ = (HTMLText.stripped(text), HTMLText.hasMedia(text))
        let escaped = text.unicodeScalars.map { $0 == "&" ? "&amp;" : String($0) }.joined()
        try ensure(Array(HTMLText.decodingEntities(escaped).utf8), is: Array(text.utf8))
      },
    ])
  }

  private static func checkSpelling<Value: LosslessStringConvertible & Equatable>(_ value: Value?) throws {
    if let value { try ensure(Value(value.description), is: value) }
  }

  /// The C library's reading of the date and clock with which a sound time begins.
  private static func secondsByLibc(_ text: String) -> Int {
    let parts = text.utf8.split { !$0.isDigit }.prefix(6).compactMap { Int32(Substring($0)) }
    var time = tm()
    (time.tm_year, time.tm_mon, time.tm_mday) = (parts[0] - 1900, parts[1] - 1, parts[2])
    (time.tm_hour, time.tm_min, time.tm_sec) = (parts[3], parts[4], min(parts[5], 59))
    return timegm(&time)
  }

  private static func checkTime(_ text: String) throws {
    guard let time = Timestamp(text) else { return }
    try checkSpelling(time)
    let offset = text.suffix(6).split(separator: ":").compactMap { Int($0) }.map(abs)
    let ahead = text.last?.isLetter == true ? 0 : (offset[0] * 60 + offset[1]) * 60
    let seconds = secondsByLibc(text) + (text.suffix(6).first == "-" ? ahead : -ahead)
    try ensure(time.milliseconds.flooredDivision(by: 1000), is: seconds)
  }

  private static func checkZone(_ text: String) throws {
    guard let zone = Zone(text) else { return }
    try checkSpelling(zone)
    try ensure(
      text.utf8.allSatisfy { (33...126).contains($0) }, "No zone is spelled \(text.debugDescription)")
    for time in [Timestamp.supported.lowerBound, Timestamp.supported.upperBound] {
      try checkSpelling(zone.date(at: time))
    }
  }

  private static func checkAmount(_ text: String) throws {
    guard let amount = Amount(text) else { return }
    try checkSpelling(amount)
    guard let exact = Double(text).map({ $0 * 1000 }) else { throw BrokenPromise("\(text) is no number") }
    try ensure(
      abs(Double(amount.thousandths) - exact) <= 0.5 + abs(exact) * 1e-14, "\(text) is read as \(amount)")
  }

  private static func checkWrittenDate(_ text: String) throws {
    guard let written = WrittenDate(text) else { return }
    for time in ImportOptions.DateOrder.allCases.compactMap(written.time) {
      try checkSpelling(time.date)
      if let strict = Timestamp(text) { try ensure(time.moment(), is: strict) }
      if let strict = LocalDate(text) { try ensure(time.date, is: strict) }
    }
  }

  private static func checkWrittenNumber(_ text: String) throws {
    if let user = try unless(RowError.self, { try UserID(cell: text) }) {
      try ensure(user.rawValue.isID, "\(user) is no id")
    }
    if let value = try unless(RowError.self, { try Double(field: text, "") }) {
      _ = try unless(RowError.self) { try Amount(measured: value, "") }
    }
    guard let number = WrittenNumber(text), number.suffix.isEmpty else { return }
    if let strict = Double(text), !text.utf8.contains(0) { try ensure(number.value(.point), is: strict) }
    guard text.utf8.allSatisfy({ $0 < 128 }) else { return }
    let swapped = String(decoding: text.utf8.map { $0 == 44 ? 46 : $0 == 46 ? 44 : $0 }, as: UTF8.self)
    try ensure(WrittenNumber(swapped)?.value(.comma), is: number.value(.point), "the other decimal mark")
  }
}
