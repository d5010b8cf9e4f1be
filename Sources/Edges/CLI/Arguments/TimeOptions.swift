import Tallybook

extension Option {
  static let zone = Option("zone", "ZONE", "Read and show times in this zone. By default UTC.")
}

/// Parses a time as people type it: absolute, local to a zone, or relative to now.
struct TimeOption {
  /// Whether a relative time without a sign lies in the past or the future.
  enum Direction: Int {
    case past = -1
    case future = 1
  }

  static let expectation =
    "a time like 2026-03-02T20:05:00Z, '2026-03-02 20:05' with --zone, 1h30m or '2d ago'"
  private static let seconds: [Character: Int] = ["s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800]
  private static let days = ["yesterday": -1, "today": 0, "tomorrow": 1]

  let name: String
  let now: Timestamp
  /// The zone of local times. If it is nil they are refused, since a guess could be silently wrong.
  let zone: Zone?
  let direction: Direction
  /// Whether the verb has a `--zone` option that an error message can suggest.
  var takesZone = true

  /// Nil if the word is no time.
  func time(_ word: String) throws -> Timestamp? {
    if word == "now" { return now }
    if let distance = distance(word) { return now.adding(seconds: distance) }
    let today = (zone ?? .utc).date(at: now)
    let dated = Self.days[word].map { today.advanced(by: $0).description } ?? word
    guard let spelled = PartialTime(dated.utf8.count < 10 ? "\(today) \(dated)" : dated) else { return nil }
    if spelled.hasOffset { return spelled.reading }
    guard let zone else {
      throw UsageError(
        "Option --\(name) is a local time. Give an offset, as in \(spelled.reading)"
          + (takesZone ? ", or a zone, as in --zone Europe/Madrid." : "."))
    }
    return try moment(showing: spelled.reading, in: zone, isWholeDay: dated.utf8.count == 10)
  }

  /// In seconds: `90m`, `1h30m`, `-2d`, `+2d`, `2d ago` or `in 2d`.
  private func distance(_ word: String) -> Int? {
    var (rest, sign) = (word[...], direction.rawValue)
    if rest.hasSuffix(" ago") {
      (rest, sign) = (rest.dropLast(4), -1)
    } else if let mark = ["-", "+", "in "].first(where: { rest.hasPrefix($0) }) {
      (rest, sign) = (rest.dropFirst(mark.count), mark == "-" ? -1 : 1)
    }
    var total = 0
    repeat {
      let digits = rest.prefix { $0.isASCII && $0.isNumber }
      rest = rest.dropFirst(digits.count)
      guard let count = Int32(digits), let unit = rest.popFirst().flatMap({ Self.seconds[$0] }) else {
        return nil
      }
      total += Int(count) * unit
      guard total < 1000 * 366 * 86_400 else { return nil }
    } while !rest.isEmpty
    return sign * total
  }

  /// A change of the clocks skips some local times and repeats others. The start of a day is always resolved.
  private func moment(showing reading: Timestamp, in zone: Zone, isWholeDay: Bool) throws -> Timestamp {
    let guesses = [-1, 1].map { reading.adding(seconds: -zone.offsetSeconds(at: reading.adding(days: $0))) }
    let moments = Set(guesses.filter { $0.adding(seconds: zone.offsetSeconds(at: $0)) == reading }).sorted()
    if moments.count == 1 || isWholeDay { return moments.first ?? guesses[0] }
    guard !moments.isEmpty else {
      throw UsageError("Option --\(name) is a time that the clocks of \(zone) skip.")
    }
    throw UsageError(
      "Option --\(name) is a time that the clocks of \(zone) show twice. Give "
        + moments.map { $0.description(in: zone) }.joined(separator: " or ") + ".")
  }
}

extension Call {
  func zone() throws -> Zone? {
    try value("zone").map { name in
      guard let zone = Zone(name) else {
        throw Refusal.invalid("bad_value", "Field 'zone' must be \(Shape.zone.expectation).")
      }
      return zone
    }
  }

  /// Parses an option that names a past time in the log. Local times are in UTC unless `--zone` is given.
  func pastTime(_ name: String) throws -> Timestamp? {
    try value(name).map { word in
      guard
        let time = try TimeOption(name: name, now: .now, zone: zone() ?? .utc, direction: .past).time(word)
      else { throw UsageError("Option --\(name) must be \(TimeOption.expectation).") }
      return time
    }
  }

  /// The value of a field, if the word is a time. A distance counts from the call's `--at`, if it has one.
  func time(_ word: String, of field: Field) throws -> Timestamp? {
    if let time = Timestamp(word) { return time }
    func read(_ word: String, as name: String, from now: Timestamp) throws -> Timestamp? {
      // These say when something happened. The others, such as `until` and `starts`, set a time to come.
      let direction: TimeOption.Direction = ["at", "start", "since"].contains(name) ? .past : .future
      return try TimeOption(name: name, now: now, zone: zone(), direction: direction).time(word)
    }
    let at = field.name == "at" ? nil : try value("at").flatMap { try read($0, as: "at", from: .now) }
    return try read(word, as: field.flag, from: at ?? .now)
  }
}
