import Tallybook

extension WorkoutKind {
  /// The kind that an app's name for a sport means, such as `trail_running` or `MountainBikeRide`.
  ///
  /// Sports with a motor and those that mix kinds are `other`, so that their distance counts for nothing.
  init?(sport: String) {
    let name = sport.folded
    let isElectric = "ebik emtb emountain erace etouring electric".words.contains(where: name.hasPrefix)
    let stems: KeyValuePairs<WorkoutKind, String> = [
      .other: "other motor horse ski wheelchair drive driving multisport athlon swimbike swimrun",
      .hike: "hik trekking", .run: "run jog", .walk: "walk", .cycle: "cycl biking bike ride mtb",
      .swim: "swim", .strength: "strength weight", .yoga: "yoga", .meditation: "meditat mindful",
    ]
    guard
      let kind = isElectric ? .other : stems.first(where: { $1.words.contains(where: name.contains) })?.key
    else { return nil }
    self = kind
  }
}
