import Tallybook

/// A plot drawn with block characters. Each series has its own place, so that it reads without colour.
struct TerminalChart {
  let title: String
  let plot: Plot
  let width: Int

  /// A plot with at most this many points is drawn as bars, one line for each point.
  private static let mostBars = 14
  /// The height in lines of a column chart's first series. Each other series gets one line.
  private static let height = 6

  var lines: [String] {
    guard !plot.isEmpty else { return [heading(), "(all zero)"] }
    return bars ?? columns
  }

  private func heading(_ suffix: String = "") -> String {
    Terminal.bold("\(title)\(suffix):".fitted(to: width))
  }

  /// A line for each point, with the series side by side on one scale. Nil where that does not fit.
  private var bars: [String]? {
    guard plot.labels.count <= Self.mostBars else { return nil }
    let gutter = plot.labels.map(\.columns).max() ?? 0
    let peak = plot.series.map(\.peak).max() ?? 1
    func widths(longest: Int) -> [Int] {
      plot.series.map { series in
        max(
          series.name.columns,
          series.peak.brief.count + 1 + Int((series.peak / peak * Double(longest)).rounded(.up)))
      }
    }
    guard let longest = (4...60).last(where: { widths(longest: $0).reduce(gutter) { $0 + 2 + $1 } <= width })
    else { return nil }
    let widths = widths(longest: longest)

    let header = zip(plot.series, widths).map { $0.name.padded(to: $1) }
    let rows = plot.labels.enumerated().map { point, label in
      let cells = plot.series.enumerated().map { index, series in
        let figure = series.values[point].brief.padded(to: series.peak.brief.count, leading: true) + " "
        let eighths = Self.eighths(series.values[point] / peak, of: longest)
        let bar =
          String(repeating: "█", count: eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
        return figure + Self.tinted(bar, index) + "".padded(to: widths[index] - figure.count - bar.count)
      }
      return [label.padded(to: gutter)] + cells
    }
    return [heading()]
      + ([["".padded(to: gutter)] + header] + rows).map { $0.joined(separator: "  ").trimmedAtEnd }
  }

  /// A column for each point, with the series above each other. Each is scaled to its peak, shown on the left.
  private var columns: [String] {
    let nameWidth = min(plot.series.map(\.name.columns).max() ?? 0, max(2, width / 4))
    // A mean may need a decimal.
    let peakWidth = (plot.series.map(\.peak.brief.count).max() ?? 1) + 2
    let gutter = nameWidth + peakWidth + 2
    let room = max(1, width - gutter - 1)
    let plot = plot.condensed(to: room)
    let step = min(4, room / plot.labels.count)

    var lines = [heading(plot.span > 1 ? ", mean of each \(plot.span)" : "")]
    for (index, series) in plot.series.enumerated() {
      let height = index == 0 && series.peak > 0 ? Self.height : 1
      let heights = series.values.map { Self.eighths(series.peak > 0 ? $0 / series.peak : 0, of: height) }
      for level in (0..<height).reversed() {
        let blocks = heights.map { eighths in
          let block = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][max(0, min(8, eighths - 8 * level))]
          return String(repeating: block, count: max(1, step - 1)).padded(to: step)
        }
        let name = series.name.fitted(to: nameWidth).padded(to: nameWidth)
        let scale =
          level == height - 1
          ? "\(name) \(series.peak.brief.padded(to: peakWidth, leading: true)) ┤"
          : "".padded(to: gutter) + "│"
        lines.append(scale + Self.tinted(blocks.joined().trimmedAtEnd, index))
      }
      if index < plot.series.count - 1 {
        lines.append(
          "".padded(to: gutter) + "├" + Self.faint(String(repeating: "┄", count: heights.count * step)))
      }
    }
    return lines + axis(plot.labels, step: step, room: room).map { "".padded(to: gutter) + $0 }
  }

  /// The rule under the columns, and as many labels as fit, each beginning at its tick.
  private func axis(_ labels: [String], step: Int, room: Int) -> [String] {
    let needed = ((labels.map(\.columns).max() ?? 0) + step + 1) / step
    // Date labels fall on the same weekday, and hour labels on the quarters of a day.
    let strides = labels.count == 24 && title == "hours" ? [1, 2, 3, 6, 12] : [1, 7, 14, 28]
    let every = strides.first { $0 >= needed } ?? needed
    var rule = [String](repeating: "─", count: labels.count * step)
    var text = ""
    for point in stride(from: 0, to: labels.count, by: every)
    where point * step + labels[point].columns <= room {
      rule[point * step] = "┬"
      text = text.padded(to: point * step) + labels[point]
    }
    return ["└" + rule.joined(), " " + text]
  }

  /// The length of a bar in eighths of a cell. Any share above zero is visible.
  private static func eighths(_ share: Double, of cells: Int) -> Int {
    share > 0 ? max(1, Int((share * Double(8 * cells)).rounded())) : 0
  }

  private static func tinted(_ text: String, _ series: Int) -> String {
    styled(text, [32, 34, 33, 35][series % 4])
  }

  private static func faint(_ text: String) -> String { styled(text, 2) }

  private static func styled(_ text: String, _ code: Int) -> String {
    Terminal.hasColor && !text.isEmpty ? "\u{1b}[\(code)m\(text)\u{1b}[0m" : text
  }
}

extension JSON {
  /// The result as `text` lays it out, but with charts for its days, hours, weeks and cohorts.
  var illustrated: [String] {
    let width = Terminal.width ?? 80
    let members = (members ?? []).map { member in
      let chart = Plot(member).map { TerminalChart(title: member.name, plot: $0, width: width).lines }
      return (member: member, chart: chart ?? CohortChart(member)?.lines(width: Terminal.width))
    }
    let charts = members.compactMap(\.chart)
    guard !charts.isEmpty else { return text }
    let rest = JSON.object(members.filter { $0.chart == nil }.map(\.member)).text
    return Array(([rest] + charts).filter { !$0.isEmpty }.joined(separator: [""]))
  }
}

extension String {
  func padded(to width: Int, leading: Bool = false) -> String {
    let padding = String(repeating: " ", count: Swift.max(0, width - columns))
    return leading ? padding + self : self + padding
  }

  var trimmedAtEnd: String { lastIndex { $0 != " " }.map { String(self[...$0]) } ?? "" }
}
