import Tallybook

/// Writes the command for a day's totals, which may change from one export to the next.
///
/// Each import that changes a day takes the day's next id. The events under those ids tell what the files have
/// said so far, and only what differs from that is sent, so a user's correction of another metric stays.
struct DayImports {
  private static let mostVersions = 1000

  let store: Store
  let ids: CommandIDs

  /// Throws the row's fate if there is nothing to send.
  func command(for totals: [HealthMetric: Amount], on date: LocalDate, of user: UserID, series: String) throws
    -> PendingCommand
  {
    var imported: [HealthMetric: Amount] = [:]
    // Stores of version 1.0 hold days under ids with the date in the clear.
    _ = try follow(user, into: &imported) { "\(series):\(date)" + ($0 > 1 ? ":\($0)" : "") }
    let id = try follow(user, into: &imported) { try ids.id("day", of: "\(series) \(date) \($0)", by: user) }
    let changed = totals.filter { imported[$0] != $1 }
    guard !changed.isEmpty else { throw Fate.duplicate }
    guard let id else { throw Fate.failed("Its day has been imported with 1,000 different totals.") }
    let command = SetActivity(
      date: date, steps: changed[.steps], distance: changed[.distance], cycling: changed[.cycling],
      energy: changed[.energy], exercise: changed[.exercise], stand: changed[.stand],
      meditation: changed[.meditation], water: changed[.water], sleep: changed[.sleep])
    return PendingCommand(command, Envelope(.user(user), id: id))
  }

  /// Folds the totals under a sequence of ids, and gives the first that is free.
  private func follow(_ user: UserID, into totals: inout [HealthMetric: Amount], id: (Int) throws -> String)
    throws
    -> String?
  {
    for version in 1...Self.mostVersions {
      let id = try id(version)
      guard let position = try ids.claim(of: id, by: user) else { return id }
      try store.history.list(from: position, through: position, filter: EventFilter()) { event in
        for total in event.data["totals"]?.members ?? [] {
          if let metric = HealthMetric(rawValue: total.name) {
            totals[metric] = total.value.spelling.flatMap { Amount($0) }
          }
        }
      }
    }
    return nil
  }
}
