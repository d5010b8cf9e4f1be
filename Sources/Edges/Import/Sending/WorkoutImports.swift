import Tallybook

/// Sends workouts so that each counts once, even if several devices or formats recorded it.
struct WorkoutImports {
  /// A workout that the book has, or is about to get.
  private struct KnownWorkout {
    var id: WorkoutID?
    let kind: WorkoutKind
    let start: Timestamp
    let milliseconds: Int

    /// Devices disagree on the sport, so workouts of two kinds are the same if they start together, or if one
    /// kind is unknown and most of this workout lies within the other.
    func isSameWorkout(as other: KnownWorkout) -> Bool {
      let lead = other.start.milliseconds(since: start)
      let shared = min(milliseconds, lead + other.milliseconds) - max(0, lead)
      if kind == other.kind || abs(lead) <= 5 * 60_000 {
        return 2 * shared > min(milliseconds, other.milliseconds)
      }
      return [kind, other.kind].contains(.other) && 2 * shared > milliseconds
    }
  }

  private let format: ImportFormat
  private let options: ImportOptions
  private let store: Store
  private let ids: CommandIDs
  private(set) var amended = 0

  init(_ format: ImportFormat, options: ImportOptions, store: Store, ids: CommandIDs) {
    (self.format, self.options, self.store, self.ids) = (format, options, store, ids)
  }

  /// Returns each workout's outcome. Nil marks a duplicate of another workout in this call, which must be
  /// sent again.
  mutating func send(_ workouts: [WorkoutRow], of person: UserLookup.Person) throws -> [RowOutcome?] {
    let earliest = workouts.map { $0.start.moment(in: person.zone) }.min()
    var known = try earliest.map { try logged(by: person.id, since: $0.adding(days: -2)) } ?? []
    var outcomes = [RowOutcome?](repeating: .duplicate, count: workouts.count)
    var commands: [(row: Int, pending: PendingCommand)] = []
    for (row, workout) in workouts.enumerated() {
      let start = workout.start.moment(in: person.zone)
      let new = KnownWorkout(kind: workout.kind, start: start, milliseconds: workout.minutes.thousandths * 60)
      // The kind of a track may come from a flag, so it is no part of the id.
      let kind = format == .appleHealth ? workout.kind.rawValue : ""
      let id = try ids.id("workout", of: "\(start) \(kind)", by: person.id)
      let envelope = Envelope(.user(person.id), id: id, zone: zone(of: workout, by: person))
      let twins = known.filter(new.isSameWorkout)
      guard let twin = twins.first(where: { $0.kind == new.kind }) ?? twins.first else {
        let command = LogWorkout(
          kind: workout.kind, start: start, minutes: workout.minutes, meters: workout.meters,
          kcal: workout.kcal)
        commands.append((row, PendingCommand(command, envelope)))
        known.append(new)
        continue
      }
      guard twin.id != nil else {
        outcomes[row] = nil
        continue
      }
      // A no-op command claims this id, or a reimport would add the duplicate after the user deletes the original.
      commands.append((row, PendingCommand(RecordSamples(source: "watch", samples: []), envelope)))
      if let amendment = amendment(of: twin, by: new, person.id) { commands.append((row, amendment)) }
    }
    for ((row, pending), reply) in zip(commands, try store.deliver(commands.map(\.pending))) {
      switch reply {
      case .success(let outcome) where outcome.events > 0:
        if pending.command is AmendWorkout { amended += 1 } else { outcomes[row] = .added }
      case .failure(let refusal) where ![.idReused, .conflict].contains(refusal.code):
        outcomes[row] = .failed(refusal.message)
      default: break
      }
    }
    return outcomes
  }

  /// `--kind` amends any kind. A file's own sport only fills in for `other`, and is dated so that it loses to
  /// any correction that the user has made.
  private func amendment(of old: KnownWorkout, by new: KnownWorkout, _ user: UserID) -> PendingCommand? {
    let isAsked = options.kind != nil
    // A triathlon that was recorded whole does not take the kind of one leg.
    let isAlike = 2 * new.milliseconds > old.milliseconds || new.start == old.start && format == .gpx
    guard let id = old.id, old.kind != new.kind, isAsked || old.kind == .other && isAlike else { return nil }
    return PendingCommand(
      AmendWorkout(workout: id, kind: new.kind),
      Envelope(.user(user), at: isAsked ? nil : Timestamp(milliseconds: 0)))
  }

  /// A time in UTC does not determine the local day.
  private func zone(of workout: WorkoutRow, by person: UserLookup.Person) -> Zone {
    if format == .appleHealth { return person.zone(ofExported: workout.start, recordedIn: workout.zone) }
    return (workout.start.offsetMinutes == 0 ? nil : workout.start.zone) ?? person.zone
  }

  private func logged(by user: UserID, since earliest: Timestamp) throws -> [KnownWorkout] {
    var known: [KnownWorkout] = []
    var cursor: PageCursor?
    repeat {
      let page = try store.read(as: Envelope(.user(user))) {
        try $0.query(WorkoutsQuery(limit: 200, after: cursor))
      }
      known += page.items.map {
        KnownWorkout(
          id: $0.workout, kind: $0.kind, start: $0.start, milliseconds: $0.minutes.thousandths * 60)
      }
      cursor = page.next
    } while cursor != nil && known.last.map { $0.start >= earliest } == true
    return known
  }
}
