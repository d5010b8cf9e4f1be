import Tallybook

/// The triangle of retention: a line for each cohort, with the share of it that was active in each week since.
struct CohortChart {
  private let cohorts: [(label: String, size: Int, active: [Int])]

  /// A member of a result, if it is a list of cohorts.
  init?(_ member: JSON.Member) {
    guard member.name == "cohorts", let rows = member.value.elements, !rows.isEmpty else { return nil }
    cohorts = rows.compactMap { row in
      guard let label = row["monday"]?.string, let size = row["joined"]?.integer,
        let active = row["active"]?.elements
      else { return nil }
      return (label.printable, size, active.compactMap(\.integer))
    }
    guard cohorts.count == rows.count else { return nil }
  }

  /// On a terminal, the later weeks are left out if they do not fit.
  func lines(width: Int?) -> [String] {
    let (labelWidth, sizeWidth, cellWidth) = (10, 8, 7)
    let all = cohorts.map(\.active.count).max() ?? 0
    let weeks = width.map { max(1, min(all, ($0 - labelWidth - sizeWidth) / cellWidth)) } ?? all
    func line(_ label: String, _ size: String, _ cells: [String]) -> String {
      label.padded(to: labelWidth) + size.padded(to: sizeWidth, leading: true)
        + cells.map { $0.padded(to: cellWidth, leading: true) }.joined()
    }
    let rows = cohorts.map { label, size, active in
      line(label, String(size), size > 0 ? active.prefix(weeks).map { Self.cell($0, of: size) } : [])
    }
    let title = "cohorts, active by weeks since joining:"
    return [Terminal.bold(title.fitted(to: width ?? .max)), line("", "joined", (0..<weeks).map { "+\($0)" })]
      + rows
      + (weeks < all ? ["For later weeks: --csv"] : [])
  }

  private static func cell(_ count: Int, of size: Int) -> String {
    let share = min(1, max(0, Double(count) / Double(size)))
    return [" ", "░", "▒", "▓", "█"][Int((share * 4).rounded(.up))]
      + "\(Int((share * 100).rounded()))%".padded(to: 4, leading: true)
  }
}
