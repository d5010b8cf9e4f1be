import TallybookFeatureKit

/// Each user's samples. Every change gives back what the local days gain or lose by it.
struct SampleArchive {
  typealias Gains = [LocalDate: PerMetric]

  struct Source: Row, Equatable {
    let name: String
    var samples = 0
  }

  /// How far a new ranking has got through a user's contested sheets.
  private struct Remerge: TableValue {
    /// The position of its latest event, which is its place in the queue.
    let position: Int
    /// The last sheet that follows the ranking.
    let done: Sheet.Address?

    init(position: Int, done: Sheet.Address?) { (self.position, self.done) = (position, done) }

    init(row reader: inout ByteReader) throws {
      position = try Int(cbor: &reader)
      done = reader.isAtEnd ? nil : try Sheet.Address(row: &reader)
    }

    func write(row writer: inout ByteWriter) {
      position.write(cbor: &writer)
      done?.write(row: &writer)
    }
  }

  /// The most sources that a user may have samples from.
  static let sourceLimit = 1000
  /// A slice of a remerge ends with this many sheets, or with those that fit into this many bytes.
  private static let slice = (sheets: 1000, bytes: 1 << 20)

  private var sheets: Table<Pair<UserID, Sheet.Address>, Sheet>
  /// The sheets with several sources, which alone a new ranking can change.
  private var contested: KeySet<Pair<UserID, Sheet.Address>>
  /// Where each sample with an id begins.
  private var firstSheets: Table<Pair<UserID, SampleID>, Sheet.Address>
  private(set) var deleted: KeySet<Pair<UserID, SampleID>>
  private(set) var sources: Table<Pair<UserID, String>, Source>
  private var rankings: Table<UserID, SourceRanking>
  private var remerges: Table<UserID, Remerge>
  /// The users with a remerge, who take turns.
  private var remergeQueue: Table<Int, UserID>

  init(_ tables: inout Tables) {
    sheets = tables.owned("sheets")
    contested = tables.owned("contested-sheets")
    firstSheets = tables.owned("sample-ids")
    deleted = tables.owned("deleted-samples")
    sources = tables.owned("sources")
    rankings = tables.owned("source-rankings")
    remerges = tables.owned("remerges")
    remergeQueue = tables.table("remerge-queue")
  }

  func sheet(_ address: Sheet.Address, of user: UserID) throws -> Sheet {
    let sheet = try sheets[Pair(user, address)] ?? Sheet()
    try sheets.countWork(items: sheet.pieces.count)
    return sheet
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

  /// How many sheets make the next slice of a user's remerge, or with `anew` the first, and whether it is the last.
  func nextSlice(of user: UserID, anew: Bool = false) throws -> (sheets: Int, isLast: Bool) {
    let rest = try contestedSheets(of: user, after: anew ? nil : remerges[user]?.done)
    let keys = try contested.rows(in: rest, limit: Self.slice.sheets + 1).map(\.key)
    var (count, size) = (0, 0)
    for key in keys.prefix(Self.slice.sheets) {
      size += try sheets.bytes(at: key)?.count ?? 0
      guard size <= Self.slice.bytes || count == 0 else { break }
      count += 1
    }
    return (count, count == keys.count)
  }

  func ranking(of user: UserID) throws -> SourceRanking { try rankings[user] ?? SourceRanking() }

  /// Whether the id has been recorded or deleted.
  func knows(_ id: SampleID, of user: UserID) throws -> Bool {
    try firstSheets.contains(Pair(user, id)) || deleted.contains(Pair(user, id))
  }

  /// Those of some known samples that count on other days than they would in a zone.
  func misplaced(_ samples: [HealthSample], from source: String, of user: UserID, in zone: Zone) throws
    -> [HealthSample]
  {
    let recuts = try Recut.all(of: samples, from: source, along: zone.days(of: samples)) {
      try sheet($0, of: user)
    }
    return Set(recuts.values.flatMap(\.misplaced)).sorted().map { samples[$0] }
  }

  mutating func record(_ event: SamplesRecorded) throws -> Gains {
    let user = event.user
    var arrivals: [Sheet.Address: [(sample: HealthSample, span: Range<Int>, date: LocalDate)]] = [:]
    for sample in event.samples {
      sample.cut(along: event.days) { arrivals[$0, default: []].append((sample, $1, $2)) }
      if let id = sample.sample {
        try firstSheets.put(Sheet.Address(sample.metric, at: sample.start.milliseconds), at: Pair(user, id))
      }
    }
    var changed: [Sheet.Address: Sheet] = [:]
    for (address, arrivals) in arrivals {
      var sheet = try sheet(address, of: user)
      let source = sheet.enter(event.source)
      sheet.add(
        arrivals.map {
          Sheet.Piece(
            reading: $0.sample.reading(from: source), span: $0.span, date: $0.date, id: $0.sample.sample)
        })
      changed[address] = sheet
    }
    try count(event.samples.count, from: event.source, of: user)
    return try save(changed, of: user)
  }

  mutating func move(_ event: SamplesMoved) throws -> Gains {
    let recuts = try Recut.all(of: event.samples, from: event.source, along: event.days) {
      try sheet($0, of: event.user)
    }
    return try save(recuts.mapValues(\.applied), of: event.user)
  }

  mutating func delete(_ ids: [SampleID], of user: UserID) throws -> Gains {
    var pending: Set<Sheet.Address> = []
    var hasDerived = false
    for id in ids {
      try deleted.insert(Pair(user, id))
      if let address = try firstSheets.take(Pair(user, id)) {
        pending.insert(address)
      } else if let address = Sheet.Address(derived: id) {
        pending.insert(address)
        hasDerived = true
      }
    }
    let ids = Set(ids)
    var changed: [Sheet.Address: Sheet] = [:]
    while let address = pending.popFirst() {
      var sheet = try changed[address] ?? sheet(address, of: user)
      // Each sample without an id has to be given its derived one.
      if hasDerived { try sheets.countWork(items: sheet.pieces.count) }
      for (index, piece) in sheet.pieces.enumerated() where !piece.isDeleted {
        guard piece.id != nil || hasDerived, ids.contains(sheet.id(of: piece, address.metric)) else {
          continue
        }
        sheet.pieces[index].isDeleted = true
        if piece.span.lowerBound == piece.reading.start {
          try count(-1, from: sheet.sources[piece.reading.source], of: user)
        }
        if piece.reading.end > address.end { pending.insert(address.advanced(by: 1)) }
      }
      if !sheet.pieces.isEmpty { changed[address] = sheet }
    }
    return try save(changed, of: user)
  }

  /// Sheets that change from now on follow the ranking. The others do once they are remerged.
  mutating func rank(_ sources: [String], of user: UserID, _ stamp: Stamp) throws {
    try rankings.put(sources.isEmpty ? nil : SourceRanking(chosen: sources), at: user)
    try setRemerge(Remerge(position: stamp.position, done: nil), of: user)
  }

  /// Merges the next sheets by the user's ranking.
  mutating func remerge(_ count: Int, of user: UserID, _ stamp: Stamp) throws -> Gains {
    guard let remerge = try remerges[user] else { return Gains() }
    let ranking = try ranking(of: user)
    var (gains, done) = (Gains(), remerge.done)
    for (key, _) in try contested.rows(in: contestedSheets(of: user, after: done), limit: count) {
      let sheet = try sheet(key.second, of: user)
      let credits = sheet.merged(by: ranking)
      if credits != sheet.credits { try put(sheet, crediting: credits, at: key, &gains) }
      done = key.second
    }
    let isFinished = try contested.first(in: contestedSheets(of: user, after: done)) == nil
    try setRemerge(isFinished ? nil : Remerge(position: stamp.position, done: done), of: user)
    return gains
  }

  mutating func erase(_ user: UserID) throws { try setRemerge(nil, of: user) }

  private func contestedSheets(of user: UserID, after address: Sheet.Address?) -> KeyRange<
    Pair<UserID, Sheet.Address>
  > {
    let all = KeyRange<Pair<UserID, Sheet.Address>>.under(user)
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

  /// Merges and writes each changed sheet once.
  private mutating func save(_ changed: [Sheet.Address: Sheet], of user: UserID) throws -> Gains {
    var changed = changed
    // A night that began on the sheet before may now end on another day.
    for earlier in changed.keys.filter({ $0.metric == .sleep }).map({ $0.advanced(by: -1) }) {
      if changed[earlier] == nil { changed[earlier] = try sheets[Pair(user, earlier)] }
    }
    let ranking = try ranking(of: user)
    var gains = Gains()
    for (address, sheet) in changed.sorted(by: { $0.key < $1.key }) {
      let key = Pair(user, address)
      if address.metric == .sleep {
        let next = try changed[address.advanced(by: 1)] ?? self.sheet(address.advanced(by: 1), of: user)
        try put(sheet, crediting: sheet.sleep(until: address.end, followedBy: next), at: key, &gains)
      } else {
        try put(sheet, crediting: sheet.merged(by: ranking), at: key, &gains)
        if sheet.sources.count > 1 { try contested.insert(key) }
      }
    }
    return gains
  }

  private mutating func put(
    _ sheet: Sheet, crediting credits: [LocalDate: Int], at key: Pair<UserID, Sheet.Address>,
    _ gains: inout Gains
  ) throws {
    for (date, old) in sheet.credits { gains[date, default: PerMetric()][key.second.metric] -= old }
    for (date, new) in credits { gains[date, default: PerMetric()][key.second.metric] += new }
    var sheet = sheet
    sheet.credits = credits
    try sheets.put(sheet, at: key)
  }
}
