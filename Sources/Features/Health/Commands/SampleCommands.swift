import TallybookAccounts
import TallybookFeatureKit

extension RecordSamples {
  package static let access = Access.users
  private static let limits = (days: 3660, pieces: 50_000)

  package func decide(in context: DecisionContext) throws -> RecordedSamples {
    let user = try context.user()
    for (index, sample) in samples.enumerated() { try sample.checkForm(at: index) }
    try checkExtent()
    var classifier = SampleClassifier(
      archive: context.health.samples, user: user, source: source, alias: alias, horizon: context.horizon)
    var added: [HealthSample] = []
    var duplicates: [HealthSample] = []
    var rejections: [SampleRejection] = []
    for (index, sample) in samples.enumerated() {
      switch try classifier.admit(sample) {
      case .added: added.append(sample)
      case .duplicate: duplicates.append(sample)
      case .rejected(let message): rejections.append(SampleRejection(index: index, message: message))
      }
    }
    let moved = try move(duplicates, of: user, in: context)
    if !added.isEmpty {
      guard try context.health.samples.admits(source, of: user) else {
        throw Refusal.tooLarge(
          "too_many_sources",
          "A user may have samples from \(SampleArchive.sourceLimit) sources at most. "
            + "Keep a device's 'source' the same.")
      }
      let days = try context.zone(of: user).days(of: added)
      try context.emit(SamplesRecorded(user: user, source: source, samples: added, days: days))
    }
    return RecordedSamples(
      added: added.count, duplicates: duplicates.count, rejected: rejections.count, rejections: rejections,
      moved: moved > 0 ? moved : nil)
  }

  /// Refuses samples that span too many days or pieces, before any row is read.
  private func checkExtent() throws {
    var sampleDays: Set<DaySamples.Address> = []
    var pieces = 0
    for sample in samples where sample.excess == nil {
      let first = DaySamples.Address(sample.metric, at: sample.start.milliseconds)
      let last = DaySamples.Address(sample.metric, at: sample.end.milliseconds - 1)
      for offset in 0...max(0, last.day - first.day) {
        sampleDays.insert(first.advanced(by: offset))
        pieces += 1
      }
      guard sampleDays.count <= Self.limits.days, pieces <= Self.limits.pieces else {
        throw Refusal.tooLarge(
          "too_many_days",
          "The samples of a command may touch \(Self.limits.days) days, each metric counting by itself, and "
            + "their own days may add up to \(Self.limits.pieces). Send them in smaller parts.")
      }
    }
  }

  /// Moves stored samples to the local days of the request's zone, and returns how many moved. The home zone
  /// never moves samples, since it says where the user lives now and not where they were.
  private func move(_ known: [HealthSample], of user: UserID, in context: DecisionContext) throws -> Int {
    guard let zone = context.requestedZone, !keepDaysOrDefault else { return 0 }
    let misplaced = try context.health.samples.misplaced(known, from: source, of: user, in: zone)
    if !misplaced.isEmpty {
      try context.emit(
        SamplesMoved(user: user, source: source, samples: misplaced, days: zone.days(of: misplaced)))
    }
    return misplaced.count
  }
}

extension DeleteSamples {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let deleted = context.health.samples.deleted
    let new = try Set(samples).filter { try !deleted.contains(Pair(user, $0)) }
    if !new.isEmpty { try context.emit(SamplesDeleted(user: user, samples: new.sorted())) }
  }
}

extension RankSources {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    // The command remerges one slice at most, so its work is bounded.
    context.liftWorkLimit()
    guard Set(sources).count == sources.count else {
      throw Refusal.invalid("repeated_source", "Field 'sources' names a source twice.")
    }
    guard try context.health.samples.ranking(of: user).chosen != sources else { return }
    let slice = try context.health.samples.nextSlice(of: user, anew: true)
    try context.emit(SourcesRanked(user: user, sources: sources, gradual: slice.isLast ? nil : true))
    if !slice.isLast { try context.emit(SourcesMerged(user: user, days: slice.sampleDays)) }
  }
}

extension DecisionContext {
  /// Merges one more slice of past days, for the user who has waited longest.
  func continueRemerging() throws {
    guard let user = try health.samples.nextToRemerge else { return }
    try emit(SourcesMerged(user: user, days: health.samples.nextSlice(of: user).sampleDays))
  }
}

extension HealthSample {
  /// Throws for a malformed sample, which refuses the whole command.
  fileprivate func checkForm(at index: Int) throws {
    guard start <= end else {
      throw Refusal.invalid("reversed_interval", "Field 'samples[\(index)].end' is before its 'start'.")
    }
    guard value != nil || metric == .sleep else {
      throw Refusal.invalid("missing_field", "Field 'samples[\(index)].value' is missing: give an amount.")
    }
  }

  /// Describes the sample's value that is out of bounds, if there is one.
  fileprivate var excess: String? {
    if let value, value < 0 || value > metric.bound {
      return "A sample of \(metric.rawValue) must have a value from 0 to \(metric.bound)."
    }
    if metric == .sleep, end > start.adding(minutes: metric.bound.whole) {
      return "A sample of sleep may last \(metric.bound) minutes at most."
    }
    return end > start.adding(days: 32) ? "A sample may last 32 days at most." : nil
  }
}

/// Sorts one command's samples into new, duplicate and rejected. Each UTC day is read once.
private struct SampleClassifier {
  enum Verdict {
    case added, duplicate
    case rejected(String)
  }

  private struct StoredDay {
    let source: Int
    /// The stored readings from the source and from its alias.
    var readings: Set<DaySamples.Reading>
    /// The deleted samples that had no id. They must not be added again with an id.
    let withdrawn: Set<DaySamples.Reading>
    var pieces: Int
  }

  private let archive: SampleArchive
  private let user: UserID
  private let source: String
  private let alias: String?
  private let horizon: Timestamp
  private var ids: Set<SampleID> = []
  private var sampleDays: [DaySamples.Address: StoredDay] = [:]

  init(archive: SampleArchive, user: UserID, source: String, alias: String?, horizon: Timestamp) {
    (self.archive, self.user, self.source, self.alias, self.horizon) = (archive, user, source, alias, horizon)
  }

  mutating func admit(_ sample: HealthSample) throws -> Verdict {
    if let excess = sample.excess { return .rejected(excess) }
    guard sample.end <= horizon else {
      return .rejected("A sample may end a day ahead of the clock at most.")
    }
    if let id = sample.sample, try ids.contains(id) || archive.knows(id, of: user) { return .duplicate }
    let daySamples = try storedDay(DaySamples.Address(sample.metric, at: sample.start.milliseconds))
    let reading = sample.reading(from: sampleDays.values[daySamples].source)
    if sample.sample == nil, sampleDays.values[daySamples].readings.contains(reading) { return .duplicate }
    if sampleDays.values[daySamples].withdrawn.contains(reading) { return .duplicate }
    guard sampleDays.values[daySamples].pieces < DaySamples.capacity else {
      return .rejected("A day may have \(DaySamples.capacity) samples of one metric at most.")
    }
    guard reading.source < DaySamples.sourceCapacity else {
      return .rejected(
        "A day may have samples of one metric from \(DaySamples.sourceCapacity) sources at most.")
    }
    sampleDays.values[daySamples].readings.insert(reading)
    sampleDays.values[daySamples].pieces += 1
    if let id = sample.sample { ids.insert(id) }
    return .added
  }

  private mutating func storedDay(_ address: DaySamples.Address) throws
    -> [DaySamples.Address: StoredDay].Index
  {
    if let index = sampleDays.index(forKey: address) { return index }
    var daySamples = try archive.daySamples(address, of: user)
    let source = daySamples.enter(source)
    let former = alias.flatMap(daySamples.sources.firstIndex(of:))
    let readings = Set(
      daySamples.pieces.lazy.map(\.reading).filter { $0.source == source || $0.source == former }.map {
        DaySamples.Reading(source: source, start: $0.start, end: $0.end, thousandths: $0.thousandths)
      })
    let withdrawn = Set(daySamples.pieces.lazy.filter { $0.isDeleted && $0.id == nil }.map(\.reading))
    sampleDays[address] = StoredDay(
      source: source, readings: readings, withdrawn: withdrawn, pieces: daySamples.pieces.count)
    return try storedDay(address)
  }
}
