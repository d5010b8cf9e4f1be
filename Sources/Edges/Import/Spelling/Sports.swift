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

extension WorkoutKind {
  /// The kind of a GPX track: by its type, which Strava gives as a number, or else by what it is called.
  init?(trackType type: String, names: [String]) {
    let strava: [Int: WorkoutKind] = [
      1: .cycle, 17: .cycle, 4: .hike, 9: .run, 53: .run, 10: .walk, 16: .swim, 2: .other, 3: .other,
      6: .other,
      7: .other, 18: .other,
    ]
    let vague = "other generic unknown undefined uncategorized default activity workout track gpstrack"
    let isVague = type.isDigits || type.folded.isEmpty || vague.words.contains(type.folded)
    let named = isVague ? names.lazy.compactMap(WorkoutKind.init(title:)).first : nil
    guard let kind = Int(type).flatMap({ strava[$0] }) ?? named ?? WorkoutKind(sport: type) else {
      return nil
    }
    self = kind
  }

  /// The one sport that a title such as `Morning Run` names. Only whole words count, so Brunswick is no run.
  init?(title: String) {
    // The destination says nothing about the sport, as in `Ride to the train station`.
    let activity = title.lowercased().split(separator: " to ").first.map(String.init) ?? ""
    guard let kind = WorkoutKind(wordsOf: activity) ?? WorkoutKind(wordsOf: title) else { return nil }
    self = kind
  }

  private init?(wordsOf title: String) {
    let words = title.plain.lowercased().replacing("e-", with: " e").split { !$0.isLetter }.map(String.init)
    let known: KeyValuePairs<WorkoutKind, String> = [
      .other:
        "ebike emtb emountain motorbike motorcycle horse horseback car bus train boat ski skiing driving",
      .run: "run running jog jogging lauf laufen carrera corrida corsa hardlopen",
      .walk: "walk walking spaziergang caminata caminhada camminata marche wandeling",
      .hike: "hike hiking trekking wanderung wandern senderismo randonnée",
      .cycle: "ride cycling cycle biking bike mtb radfahrt radfahren ciclismo vélo fietsen",
      .swim: "swim swimming schwimmen natación natation",
    ]
    // `e-` may also be the end of a word, as in `bike-ride`.
    let all = Set(words + title.lowercased().split { !$0.isLetter }.map(String.init))
    let kinds = known.filter { !all.isDisjoint(with: $1.words) }.map(\.key)
    guard let kind = kinds.first, kinds.count == 1 || kinds == [.other, .cycle] else { return nil }
    self = kind
  }

  /// By the numbers of the FIT profile. Nil for its generic sport.
  init?(fitSport sport: Int?, subSport: Int?) {
    let (generic, equipment, training) = (0, 4, 10)
    let sports: [Int: WorkoutKind] = [1: .run, 2: .cycle, 5: .swim, 11: .walk, 17: .hike, 67: .meditation]
    let indoors: [Int: WorkoutKind] = [
      1: .run, 45: .run, 5: .cycle, 6: .cycle, 27: .walk, 20: .strength, 43: .yoga,
    ]
    let electric = [28, 47, 127]
    guard let sport, sport != generic else { return nil }
    let kind = sport == equipment || sport == training ? subSport.flatMap { indoors[$0] } : sports[sport]
    self = electric.contains { $0 == subSport } ? .other : kind ?? .other
  }
}
