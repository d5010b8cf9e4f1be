import Tallybook

/// Builds the command for a day's totals, which may change from one export to the next.
///
/// Each import that changes a day uses the day's next command id. The events under the used ids show what was
/// imported so far. Only the differences are sent, so a user's correction of another metric is kept.
struct DayImports {
  private static let mostVersions = 1000

  let store: Store
  let ids: CommandIDs

  /// Throws a `RowOutcome` if there is nothing to send.
  func command(for totals: [HealthMetric: Amount], on date: LocalDate, of user: UserID, series: String) throws
    -> PendingCommand
  {
    var imported = try importedByVersion1(totals, on: date, of: user, series: series)
    let id = try follow(user, into: &imported) { try ids.id("day", of: "\(series) \(date) \($0)", by: user) }
    let changed = totals.filter { imported[$0] != $1 }
    guard !changed.isEmpty else { throw RowOutcome.duplicate }
    guard let id else { throw RowOutcome.failed("Its day has been imported with 1,000 different totals.") }
    return PendingCommand(SetActivity(changed, on: date), Envelope(.user(user), id: id))
  }

  /// Stores of version 1.0 hold days under ids with the date in the clear. Their events lack the totals that the
  /// day had already, which are mostly zeros.
  private func importedByVersion1(
    _ totals: [HealthMetric: Amount], on date: LocalDate, of user: UserID, series: String
  )
    throws -> [HealthMetric: Amount]
  {
    var imported: [HealthMetric: Amount] = [:]
    var tried: [String] = []
    _ = try follow(user, into: &imported) { version in
      tried.append("\(series):\(date)" + (version > 1 ? ":\(version)" : ""))
      return tried[version - 1]
    }
    guard let last = tried.dropLast().last else { return [:] }
    imported.merge(totals.filter { $1 == 0 }) { known, _ in known }
    guard totals.keys.contains(where: { imported[$0] == nil }) else { return imported }
    // Probe with the used id: the command writes nothing, and succeeds as a duplicate only if its content matches.
    let probe = PendingCommand(SetActivity(totals, on: date), Envelope(.user(user), id: last))
    return try store.deliver([probe])[0].refusal == nil ? totals : imported
  }

  /// Folds the totals that were imported under a sequence of ids, and returns the first unused id.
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

extension SetActivity {
  fileprivate init(_ totals: [HealthMetric: Amount], on date: LocalDate) {
    self.init(
      date: date, steps: totals[.steps], distance: totals[.distance], cycling: totals[.cycling],
      energy: totals[.energy], exercise: totals[.exercise], stand: totals[.stand],
      meditation: totals[.meditation], water: totals[.water], sleep: totals[.sleep])
  }
}
