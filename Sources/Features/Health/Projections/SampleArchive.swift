import TallybookFeatureKit

/// Each user's samples. Every change returns the amounts that the local days gain or lose.
struct SampleArchive {
  typealias Gains = [LocalDate: PerMetric]

  struct Source: Row, Equatable {
    let name: String
    var samples = 0
  }

  /// The progress of applying a new source ranking to a user's UTC days that have several sources.
  private struct Remerge: TableValue {
    /// The position of the remerge's latest event, which is its key in the queue.
    let position: Int
    /// The last UTC day that has been merged by the new ranking.
    let done: DaySamples.Address?

    init(position: Int, done: DaySamples.Address?) { (self.position, self.done) = (position, done) }

    init(row reader: inout ByteReader) throws {
      position = try Int(cbor: &reader)
      done = reader.isAtEnd ? nil : try DaySamples.Address(row: &reader)
    }

    func write(row writer: inout ByteWriter) {
      position.write(cbor: &writer)
      done?.write(row: &writer)
    }
  }

  /// The most sources that a user may have samples from.
  static let sourceLimit = 1000
  /// The most UTC days, and the most bytes, in one slice of a remerge.
  private static let slice = (sampleDays: 1000, bytes: 1 << 20)

  private var sampleDays: Table<Pair<UserID, DaySamples.Address>, DaySamples>
  /// The UTC days with several sources. A new ranking can change only these days.
  private var contested: KeySet<Pair<UserID, DaySamples.Address>>
  /// The first UTC day of each sample that has an id.
  private var firstDays: Table<Pair<UserID, SampleID>, DaySamples.Address>
  private(set) var deleted: KeySet<Pair<UserID, SampleID>>
  private(set) var sources: Table<Pair<UserID, String>, Source>
  private var rankings: Table<UserID, SourceRanking>
  private var remerges: Table<UserID, Remerge>
  /// The users with an unfinished remerge, who take turns.
  private var remergeQueue: Table<Int, UserID>

  init(_ tables: inout Tables) {
    sampleDays = tables.owned("sheets")
    contested = tables.owned("contested-sheets")
    firstDays = tables.owned("sample-ids")
    deleted = tables.owned("deleted-samples")
    sources = tables.owned("sources")
    rankings = tables.owned("source-rankings")
    remerges = tables.owned("remerges")
    remergeQueue = tables.table("remerge-queue")
  }

  func daySamples(_ address: DaySamples.Address, of user: UserID) throws -> DaySamples {
    let daySamples = try sampleDays[Pair(user, address)] ?? DaySamples()
    try sampleDays.countWork(items: daySamples.pieces.count)
    return daySamples
  }

  /// Whether the user has samples from this source, or may have another source.
  func admits(_ source: String, of user: UserID) throws -> Bool {
    try sources.contains(Pair(user, source.boundedKey))
      || sources.rows(in: .under(user), limit: Self.sourceLimit).count < Self.sourceLimit
  }

  /// The user whose past days have waited longest for a new ranking.
  var nextToRemerge: UserID? {
    get throws { try remergeQueue.first(in: .all)?.value }
  }

  /// The number of UTC days in the next slice of a user's remerge, and whether that slice is the last. With
  /// `anew`, it describes the first slice of a new remerge.
  func nextSlice(of user: UserID, anew: Bool = false) throws -> (sampleDays: Int, isLast: Bool) {
    let rest = try contestedDays(of: user, after: anew ? nil : remerges[user]?.done)
    let keys = try contested.rows(in: rest, limit: Self.slice.sampleDays + 1).map(\.key)
    var (count, size) = (0, 0)
    for key in keys.prefix(Self.slice.sampleDays) {
      size += try sampleDays.bytes(at: key)?.count ?? 0
      guard size <= Self.slice.bytes || count == 0 else { break }
      count += 1
    }
    return (count, count == keys.count)
  }

  func ranking(of user: UserID) throws -> SourceRanking { try rankings[user] ?? SourceRanking() }

  /// Whether the id has been recorded or deleted.
  func knows(_ id: SampleID, of user: UserID) throws -> Bool {
    try firstDays.contains(Pair(user, id)) || deleted.contains(Pair(user, id))
  }

  /// The stored samples among these that the zone would move to other local days.
  func misplaced(_ samples: [HealthSample], from source: String, of user: UserID, in zone: Zone) throws
    -> [HealthSample]
  {
    let reassignments = try DayReassignment.all(of: samples, from: source, along: zone.days(of: samples)) {
      try daySamples($0, of: user)
    }
    return Set(reassignments.values.flatMap(\.misplaced)).sorted().map { samples[$0] }
  }

  mutating func record(_ event: SamplesRecorded) throws -> Gains {
    let user = event.user
    var arrivals: [DaySamples.Address: [(sample: HealthSample, span: Range<Int>, date: LocalDate)]] = [:]
    for sample in event.samples {
      sample.cut(along: event.days) { arrivals[$0, default: []].append((sample, $1, $2)) }
      if let id = sample.sample {
        try firstDays.put(
          DaySamples.Address(sample.metric, at: sample.start.milliseconds), at: Pair(user, id))
      }
    }
    var changed: [DaySamples.Address: DaySamples] = [:]
    for (address, arrivals) in arrivals {
      var daySamples = try daySamples(address, of: user)
      let source = daySamples.enter(event.source)
      daySamples.add(
        arrivals.map {
          DaySamples.Piece(
            reading: $0.sample.reading(from: source), span: $0.span, date: $0.date, id: $0.sample.sample)
        })
      changed[address] = daySamples
    }
    try count(event.samples.count, from: event.source, of: user)
    return try save(changed, of: user)
  }

  mutating func move(_ event: SamplesMoved) throws -> Gains {
    let reassignments = try DayReassignment.all(of: event.samples, from: event.source, along: event.days) {
      try daySamples($0, of: event.user)
    }
    return try save(reassignments.mapValues(\.applied), of: event.user)
  }

  mutating func delete(_ ids: [SampleID], of user: UserID) throws -> Gains {
    var pending: Set<DaySamples.Address> = []
    var hasDerived = false
    for id in ids {
      try deleted.insert(Pair(user, id))
      if let address = try firstDays.take(Pair(user, id)) {
        pending.insert(address)
      } else if let address = DaySamples.Address(derived: id) {
        pending.insert(address)
        hasDerived = true
      }
    }
    let ids = Set(ids)
    var changed: [DaySamples.Address: DaySamples] = [:]
    while let address = pending.popFirst() {
      var daySamples = try changed[address] ?? daySamples(address, of: user)
      // Deriving an id for each sample that has none counts towards the work limit.
      if hasDerived { try sampleDays.countWork(items: daySamples.pieces.count) }
      for (index, piece) in daySamples.pieces.enumerated() where !piece.isDeleted {
        guard piece.id != nil || hasDerived, ids.contains(daySamples.id(of: piece, address.metric)) else {
          continue
        }
        daySamples.pieces[index].isDeleted = true
        if piece.span.lowerBound == piece.reading.start {
          try count(-1, from: daySamples.sources[piece.reading.source], of: user)
        }
        if piece.reading.end > address.end { pending.insert(address.advanced(by: 1)) }
      }
      if !daySamples.pieces.isEmpty { changed[address] = daySamples }
    }
    return try save(changed, of: user)
  }

  /// Sets the user's source ranking. It applies to each UTC day as soon as that day changes or is remerged.
  mutating func rank(_ sources: [String], of user: UserID, _ stamp: Stamp) throws {
    try rankings.put(sources.isEmpty ? nil : SourceRanking(chosen: sources), at: user)
    try setRemerge(Remerge(position: stamp.position, done: nil), of: user)
  }

  /// Merges the next UTC days by the user's ranking.
  mutating func remerge(_ count: Int, of user: UserID, _ stamp: Stamp) throws -> Gains {
    guard let remerge = try remerges[user] else { return Gains() }
    let ranking = try ranking(of: user)
    var (gains, done) = (Gains(), remerge.done)
    for (key, _) in try contested.rows(in: contestedDays(of: user, after: done), limit: count) {
      let daySamples = try daySamples(key.second, of: user)
      let credits = daySamples.merged(by: ranking)
      if credits != daySamples.credits { try put(daySamples, crediting: credits, at: key, &gains) }
      done = key.second
    }
    let isFinished = try contested.first(in: contestedDays(of: user, after: done)) == nil
    try setRemerge(isFinished ? nil : Remerge(position: stamp.position, done: done), of: user)
    return gains
  }

  mutating func erase(_ user: UserID) throws { try setRemerge(nil, of: user) }

  private func contestedDays(of user: UserID, after address: DaySamples.Address?) -> KeyRange<
    Pair<UserID, DaySamples.Address>
  > {
    let all = KeyRange<Pair<UserID, DaySamples.Address>>.under(user)
    return address.map { all.resumed(after: Pair(user, $0)) } ?? all
  }

  private mutating func setRemerge(_ remerge: Remerge?, of user: UserID) throws {
    if let old = try remerges.take(user) { try remergeQueue.remove(old.position) }
    guard let remerge else { return }
    try remerges.put(remerge, at: user)
    try remergeQueue.put(user, at: remerge.position)
  }

  private mutating func count(_ change: Int, from source: String, of user: UserID) throws {
    try sources.update(Pair(user, source.boundedKey), from: Source(name: source)) { $0.samples += change }
  }

  /// Merges and writes each changed UTC day once.
  private mutating func save(_ changed: [DaySamples.Address: DaySamples], of user: UserID) throws -> Gains {
    var changed = changed
    // A night that began on the previous UTC day may now end on a different local day.
    for earlier in changed.keys.filter({ $0.metric == .sleep }).map({ $0.advanced(by: -1) }) {
      if changed[earlier] == nil { changed[earlier] = try sampleDays[Pair(user, earlier)] }
    }
    let ranking = try ranking(of: user)
    var gains = Gains()
    for (address, daySamples) in changed.sorted(by: { $0.key < $1.key }) {
      let key = Pair(user, address)
      if address.metric == .sleep {
        let next = try changed[address.advanced(by: 1)] ?? self.daySamples(address.advanced(by: 1), of: user)
        try put(
          daySamples, crediting: daySamples.sleep(until: address.end, followedBy: next), at: key, &gains)
      } else {
        try put(daySamples, crediting: daySamples.merged(by: ranking), at: key, &gains)
        if daySamples.sources.count > 1 { try contested.insert(key) }
      }
    }
    return gains
  }

  private mutating func put(
    _ daySamples: DaySamples, crediting credits: [LocalDate: Int], at key: Pair<UserID, DaySamples.Address>,
    _ gains: inout Gains
  ) throws {
    for (date, old) in daySamples.credits { gains[date, default: PerMetric()][key.second.metric] -= old }
    for (date, new) in credits { gains[date, default: PerMetric()][key.second.metric] += new }
    var daySamples = daySamples
    daySamples.credits = credits
    try sampleDays.put(daySamples, at: key)
  }
}
