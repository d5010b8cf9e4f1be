import TallybookAccounts
import TallybookFeatureKit

extension LogWorkout {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> LoggedWorkout {
    let user = try context.user()
    let start = start ?? context.now.adding(milliseconds: -minutes.thousandths * 60)
    try context.checkWorkout(start: start)
    try kind.check(meters: meters)
    let event = WorkoutLogged(
      user: user, workout: workout ?? context.newID(), kind: kind, start: start,
      date: try context.zone(of: user).date(at: start), minutes: minutes, meters: meters, kcal: kcal)
    let log = context.health.workouts
    if let workout, try log.knows(workout, of: user) { throw Refusal.idTaken(workout, field: "workout") }
    try log.refuseRepeat(of: Workout(event), event.workout, by: user)
    try context.emit(event)
    return LoggedWorkout(workout: event.workout)
  }
}

extension AmendWorkout {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    if let start { try context.checkWorkout(start: start) }
    let log = context.health.workouts
    let old = try log.existing(workout, of: user)
    let wanted = try applied(to: old, of: user, in: context)
    let fields = WorkoutField.allCases.filter {
      names($0) && old.amendedAt.admits($0, at: context.now, isChange: wanted.differs(from: old, in: $0))
    }
    guard !fields.isEmpty else { return }
    var new = old
    for field in fields { new.take(field, from: wanted) }
    try new.kind.check(meters: new.meters)
    try log.refuseRepeat(of: new, workout, by: user)
    try context.emit(
      WorkoutAmended(
        user: user, workout: workout, kind: new.kind, start: new.start, date: new.date, minutes: new.minutes,
        meters: new.meters, kcal: new.kcal, fields: fields))
  }

  private func names(_ field: WorkoutField) -> Bool {
    switch field {
    case .kind: kind != nil
    case .start: start != nil
    case .minutes: minutes != nil
    case .meters: meters != nil
    case .kcal: kcal != nil
    }
  }

  /// The workout with every given field applied, even fields that a later amendment overrules.
  private func applied(to old: Workout, of user: UserID, in context: Context) throws -> Workout {
    var new = old
    new.kind = kind ?? old.kind
    new.minutes = minutes ?? old.minutes
    new.meters = meters.replacing(old.meters)
    new.kcal = kcal.replacing(old.kcal)
    // The local day is recomputed only if the start changes or the request names a zone, not because the user
    // has moved.
    if let start, start != old.start || context.requestedZone != nil {
      (new.start, new.date) = (start, try context.zone(of: user).date(at: start))
    }
    return new
  }
}

extension DeleteWorkout {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    _ = try context.health.workouts.existing(workout, of: user)
    try context.emit(WorkoutDeleted(user: user, workout: workout))
  }
}

extension DecisionContext {
  fileprivate func checkWorkout(start: Timestamp) throws {
    guard start <= horizon else {
      throw Refusal.invalid("start_in_future", "Field 'start' may lie a day ahead of the clock at most.")
    }
    guard Timestamp.supported.contains(start) else {
      throw Refusal.invalid("bad_value", "Field 'minutes' reaches back to before the year 1.")
    }
  }
}

extension WorkoutKind {
  fileprivate func check(meters: Amount?) throws {
    if let bound = distanceMetric?.bound, meters ?? 0 > bound {
      throw Refusal.invalid("bad_value", "Field 'meters' may be \(bound) at most for a \(rawValue).")
    }
  }
}

extension WorkoutLog {
  fileprivate func existing(_ id: WorkoutID, of user: UserID) throws -> Workout {
    guard let workout = try workout(id, of: user) else {
      throw Refusal.notFound("unknown_workout", "You have no workout '\(id)'.")
    }
    return workout
  }

  fileprivate func refuseRepeat(of new: Workout, _ id: WorkoutID, by user: UserID) throws {
    let earliest = new.start.adding(minutes: -HealthMetric.exercise.bound.whole)
    let near = try byStart.rows(in: .under(user, from: earliest, through: new.end))
    if let same = near.first(where: { $0.key.third != id && $0.value.repeats(new) }) {
      throw Refusal.conflict("same_workout", "This is mostly the same time as workout '\(same.key.third)'.")
    }
  }
}
