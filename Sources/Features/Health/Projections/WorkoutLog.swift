import TallybookFeatureKit

/// Each user's workouts.
struct WorkoutLog {
  private(set) var byStart: Table<Triple<UserID, Timestamp, WorkoutID>, Workout>
  /// The id comes first in the key, since generated ids increase and so are written to the same page.
  private var starts: Table<Pair<WorkoutID, UserID>, Timestamp>
  private var deleted: KeySet<Pair<UserID, WorkoutID>>

  init(_ tables: inout Tables) {
    byStart = tables.owned("workouts")
    starts = tables.table("workout-starts")
    deleted = tables.owned("deleted-workouts")
  }

  func workout(_ id: WorkoutID, of user: UserID) throws -> Workout? {
    try starts[Pair(id, user)].flatMap { try byStart[Triple(user, $0, id)] }
  }

  /// Whether the id is or was in use.
  func knows(_ id: WorkoutID, of user: UserID) throws -> Bool {
    try starts.contains(Pair(id, user)) || deleted.contains(Pair(user, id))
  }

  /// Stores a workout, or deletes it if `new` is nil. Returns the old workout.
  mutating func replace(_ id: WorkoutID, of user: UserID, with new: Workout?) throws -> Workout? {
    let old = try starts[Pair(id, user)].flatMap { try byStart.take(Triple(user, $0, id)) }
    try starts.put(new?.start, at: Pair(id, user))
    if let new {
      try byStart.put(new, at: Triple(user, new.start, id))
    } else {
      try deleted.insert(Pair(user, id))
    }
    return old
  }

  mutating func erase(_ user: UserID) throws {
    try byStart.forEach(in: .under(user)) { key, _ in try starts.remove(Pair(key.third, user)) }
  }
}
