import Tallybook

/// A role that a table's column can have, and the headings that identify it.
struct ColumnRole {
  /// What `--column` calls it.
  let name: String
  /// In the order of preference.
  let headings: [String]
  private let foldedHeadings: [String]
  var metric: HealthMetric?
  /// The unit that the format prescribes.
  var unit: String?
  /// Whether a number without a unit is ambiguous. That is always true of a distance.
  let needsUnit: Bool

  init(
    _ name: String, _ headings: String, as metric: HealthMetric? = nil, in unit: String? = nil,
    needsUnit: Bool = false
  ) {
    self.needsUnit = needsUnit || metric == .distance || metric == .cycling
    self.name = name
    self.headings = headings.words
    foldedHeadings = headings.words.map(\.folded)
    self.metric = metric
    self.unit = unit
  }

  /// The columns that match the most preferred heading found, each with the unit that it names. The options may select
  /// a column by heading or by number.
  func matches(in header: [Heading], options: ImportOptions) -> [(index: Int, unit: String?)] {
    let chosen = options.columns[name]
    guard chosen != "none" else { return [] }
    for wanted in chosen.map({ [$0.folded] }) ?? foldedHeadings {
      let found = header.enumerated().compactMap { index, heading in
        unit(of: heading, ifNamed: wanted).map { (index, $0.isEmpty ? nil : $0) }
      }
      if !found.isEmpty { return found }
    }
    guard let number = chosen.flatMap({ Int($0) }), number > 0, number <= header.count else { return [] }
    let heading = header[number - 1]
    let named = unit(of: heading, ifNamed: heading.name) ?? ""
    return [(number - 1, named.isEmpty ? nil : named)]
  }

  /// The heading's unit: `km` for `Distance (km)` or `distance_km`, empty for `Distance`, and nil for another name.
  private func unit(of heading: Heading, ifNamed wanted: String) -> String? {
    guard let metric else { return heading.name == wanted || heading.whole == wanted ? "" : nil }
    if heading.whole == wanted {
      // The whole heading was chosen, and may still end in a unit.
      let last = heading.text.split { !$0.isLetter }.dropFirst().last.map(String.init) ?? ""
      return metric.factor(of: last) == nil ? "" : last
    }
    if heading.name == wanted { return String(heading.aside.trimmingPrefix("in ")) }
    guard heading.name.hasPrefix(wanted) else { return nil }
    let rest = String(heading.name.dropFirst(wanted.count))
    return [rest, String(rest.trimmingPrefix("in"))].first { metric.factor(of: $0) != nil }
  }
}

/// A header's cell. It is taken apart once, since it is compared with every heading of every role.
struct Heading {
  let text: String
  /// The whole heading, folded.
  let whole: String
  /// What stands before any bracket, folded.
  let name: String
  /// The text from the first bracket on, without the brackets.
  let aside: String

  init(_ cell: String) {
    text = cell.plain
    whole = text.folded
    let bracket = text.firstIndex { $0 == "(" || $0 == "[" }
    name = if let bracket { String(text[..<bracket]).folded } else { whole }
    aside = text[(bracket ?? text.endIndex)...].filter { !"()[]".contains($0) }.trimmed
  }
}
