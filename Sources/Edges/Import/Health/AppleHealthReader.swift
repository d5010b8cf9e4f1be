import Foundation
import Tallybook

/// Streams `export.xml` of Apple Health, by itself or from `export.zip`.
final class AppleHealthReader: RowReader {
  private let export: Export
  private let stream: XMLStream

  init(_ file: InputFile) throws {
    export = Export(file)
    stream = try XMLStream(file, root: "HealthData", handler: export, choose: Self.export(among:))
  }

  func next() throws -> [FileRow]? {
    guard try stream.advance() else { return nil }
    defer { export.rows = [] }
    return export.rows
  }

  /// The name is translated (`exportar.xml`), and beside it lie clinical records in `export_cda.xml`.
  private static func export(among paths: [String]) -> String? {
    let candidates = paths.filter {
      let name = $0.split(separator: "/").last?.lowercased() ?? ""
      return name.hasSuffix(".xml") && !name.contains("cda")
    }
    return candidates.first { $0.split(separator: "/").last?.lowercased() == "export.xml" }
      ?? candidates.first
  }
}

private final class Export: XMLHandler {
  var rows: [FileRow] = []
  private let file: InputFile
  private var sources = AppleSources()
  /// The record being parsed. Its metadata may still give its zone.
  private var record: FileRow?
  private var zones: [String: Zone] = [:]
  private var workout: (line: Int, totals: AppleWorkout)?
  /// Caches how each record type is handled, which avoids building a skip reason for millions of heart rates.
  private var types: [String: AppleRecordType] = [:]

  init(_ file: InputFile) { self.file = file }

  func start(_ path: [String], _ attributes: XMLAttributes, line: Int) throws {
    switch path.last {
    case "record":
      if let record { rows.append(record) }
      record = try FileRow(line: line) { try content(of: attributes) }
    case "metadataentry" where attributes["key"] == "HKTimeZone":
      guard let name = attributes["value"], let zone = zones[name] ?? Self.zone(named: name) else { return }
      if zones.count < 1000 { zones[name] = zone }
      if path[path.count - 2] == "workout" { workout?.totals.zone = zone }
      if case .sample(let user, var sample) = record?.content {
        sample.zone = zone
        record?.content = .sample(user, sample)
      }
    case "workout":
      workout = (line, AppleWorkout(attributes))
    case "workoutstatistics":
      workout?.totals.add(attributes, isOfPart: path[path.count - 2] != "workout")
    case "activitysummary":
      rows.append(FileRow(line: line, content: .skipped("An ActivitySummary only sums up the records.")))
    default: break
    }
  }

  func end(_ path: [String], text: () -> String) throws {
    if path.last == "record", let closed = record.take() { rows.append(closed) }
    guard path.last == "workout", let (line, totals) = workout else { return }
    rows.append(try FileRow(line: line) { try totals.content(line: line, file: file) })
    workout = nil
  }

  /// Apple copies control characters from other apps' notes, and iOS 16.0 wrote `startDate` for `endDate`.
  func repair(_ block: inout [UInt8]) {
    block.append(0)
    defer { block.removeLast() }
    block.withUnsafeMutableBytes { bytes in
      guard var text = bytes.bindMemory(to: CChar.self).baseAddress else { return }
      for index in 0..<bytes.count - 1 where bytes[index] < 32 && bytes[index] != 10 && bytes[index] != 13 {
        bytes[index] = 32
      }
      while let tag = strstr(text, "<WorkoutStatistics"), let end = strstr(tag, ">") {
        if let first = strstr(tag, " startDate="), let second = strstr(first + 1, " startDate="), second < end
        {
          memcpy(second, "   end", 6)
        }
        text = end
      }
    }
  }

  private func content(of attributes: XMLAttributes) throws -> FileRow.Content {
    guard let name = attributes["type"] else { throw RowError("It has no type.") }
    let type = types[name] ?? AppleRecordType(name)
    if types.count < 1000 { types[name] = type }
    let metric: HealthMetric
    switch type {
    case .other(let reason): return .skipped(reason)
    case .measured(let measured): metric = measured
    }
    if metric == .sleep, let reason = try Self.reasonAgainstSleep(attributes["value"]) {
      return .skipped(reason)
    }
    let start = try WrittenTime(field: attributes["startDate"], "startDate")
    let end = try WrittenTime(field: attributes["endDate"], "endDate")
    let minutes = Double(end.moment().milliseconds(since: start.moment())) / 60_000
    guard minutes >= 0 else { throw RowError("It ends before it starts.") }
    let value =
      metric == .sleep || metric == .meditation
      ? try metric.amount(minutes, in: "min")
      : try metric.amount(
        Double(field: attributes["value"], "value"),
        in: attributes["unit"] ?? (metric == .steps ? "count" : nil))
    let source = sources.source(of: attributes)
    return .sample(
      nil,
      SampleRow(
        source: source.name, metric: metric, start: start, end: end, value: value, alias: source.alias,
        isExported: true))
  }

  /// Early exports give HealthKit's numbers in place of the names.
  private static func reasonAgainstSleep(_ value: String?) throws -> String? {
    let stage = (value ?? "").folded.trimmingPrefix("hkcategoryvaluesleepanalysis")
    if stage.hasPrefix("asleep") || ["1", "3", "4", "5"].contains(stage) { return nil }
    guard ["inbed", "awake", "0", "2"].contains(stage) else {
      throw RowError("\((value ?? "").quoted) is no stage of sleep.")
    }
    return "Time in bed or awake is not sleep."
  }

  /// A name such as `Europe/Paris`, or Foundation's spelling of a fixed offset, `GMT+0200`.
  private static func zone(named name: String) -> Zone? {
    name.wholeMatch(of: /GMT([+-]\d\d):?(\d\d)/).flatMap { Zone("\($0.1):\($0.2)") } ?? Zone(name)
  }
}

private enum AppleRecordType {
  case measured(HealthMetric)
  case other(reason: String)

  init(_ identifier: String) {
    let name = identifier.trimmed.split(separator: "TypeIdentifier").last.map(String.init) ?? identifier
    let metrics: [String: HealthMetric] = [
      "stepcount": .steps, "distancewalkingrunning": .distance, "distancecycling": .cycling,
      "activeenergyburned": .energy, "appleexercisetime": .exercise, "applestandtime": .stand,
      "mindfulsession": .meditation, "dietarywater": .water, "sleepanalysis": .sleep,
    ]
    let key = String(identifier.folded.split(separator: "typeidentifier").last ?? "")
    self = metrics[key].map(Self.measured) ?? .other(reason: "\(name.quoted) is not a metric that is kept.")
  }
}
