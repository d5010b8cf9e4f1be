import Tallybook

/// A kind of table that holds a row for each day, hour or workout.
struct TableLayout {
  /// What the command ids of its rows start with.
  let name: String
  let user: ColumnRole
  let date: ColumnRole
  let measures: [ColumnRole]
  /// Columns that hold no amounts.
  var texts: [ColumnRole] = []
  /// Whether every measure must be present. Otherwise any one is enough.
  var needsAll = true
  var isHourly = false
  /// Whether a day may have several rows that add up, as a night and a nap do.
  var hasPartsOfDays = false

  var roles: [ColumnRole] { [user, date] + measures + texts }

  static let activity = TableLayout(
    name: "activity", user: ColumnRole("user", "user UserId"),
    date: ColumnRole("date", "date ActivityDate day DateTime timestamp time"),
    measures: [
      ColumnRole("steps", "steps StepCount TotalSteps step", as: .steps),
      ColumnRole("distance", "distance WalkingRunningDistance DistanceWalkingRunning", as: .distance),
      ColumnRole("cycling", "cycling CyclingDistance DistanceCycling", as: .cycling),
      ColumnRole("energy", "energy ActiveEnergy EnergyActive ActiveEnergyBurned ActiveCalories", as: .energy),
      ColumnRole("exercise", "exercise ExerciseTime AppleExerciseTime", as: .exercise),
      ColumnRole("stand", "stand standing StandTime AppleStandTime", as: .stand),
      ColumnRole("meditation", "meditation MindfulMinutes", as: .meditation),
      ColumnRole("water", "water DietaryWater", as: .water),
      ColumnRole("sleep", "sleep SleepDuration asleep", as: .sleep),
    ],
    texts: [
      ColumnRole("kind", "ActivityType WorkoutType ExerciseType SportType sport type activity workout kind")
    ],
    needsAll: false)

  static let fitbit = [
    TableLayout(
      name: "fitbit", user: fitbitUser, date: ColumnRole("date", "ActivityDate date ActivityDay"),
      measures: [
        ColumnRole("steps", "TotalSteps steps StepTotal", as: .steps),
        ColumnRole("distance", "TotalDistance distance", as: .distance),
        ColumnRole("very-active", "VeryActiveMinutes MinutesVeryActive", as: .exercise, in: "min"),
        ColumnRole("fairly-active", "FairlyActiveMinutes MinutesFairlyActive", as: .exercise, in: "min"),
      ]),
    TableLayout(
      name: "fitbit-sleep", user: fitbitUser, date: ColumnRole("date", "SleepDay date"),
      measures: [ColumnRole("sleep", "TotalMinutesAsleep MinutesAsleep", as: .sleep, in: "min")]),
    TableLayout(
      name: "fitbit-sleep", user: fitbitUser, date: ColumnRole("date", "EndTime"),
      measures: [ColumnRole("sleep", "MinutesAsleep", as: .sleep, in: "min")], hasPartsOfDays: true),
    TableLayout(
      name: "fitbit", user: fitbitUser, date: ColumnRole("date", "ActivityHour"),
      measures: [ColumnRole("steps", "StepTotal", as: .steps)], isHourly: true),
  ]

  private static let fitbitUser = ColumnRole("user", "Id UserId user")
}
