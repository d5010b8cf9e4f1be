import TallybookFeatureKit

/// Each user's samples. Every change gives back what the local days gain or lose by it.
struct SampleArchive {
  typealias Gains = [LocalDate: PerMetric]

  struct Source: Row, Equatable {
    let name: String
    var samples = 0
  }

  private var sheets: Table<Pair<UserID, Sheet.Address>, Sheet>
  /// The sheets with several sources, which alone a new ranking can change.
  private var contested: KeySet<Pair<UserID, Sheet.Address>>
  /// Where each sample with an id begins.
  private var firstSheets: Table<Pair<UserID, SampleID>, Sheet.Address>
  private(set) var deleted: KeySet<Pair<UserID, SampleID>>
  private(set) var sources: Table<Pair<UserID, String>, Source>
  private var rankings: Table<UserID, SourceRanking>

  init(_ tables: inout Tables) {
    sheets = tables.owned("sheets")
    contested = tables.owned("contested-sheets")
    firstSheets = tables.owned("sample-ids")
    deleted = tables.owned("deleted-samples")
    sources = tables.owned("sources")
    rankings = tables.owned("source-rankings")
  }

  func sheet(_ address: Sheet.Address, of user: UserID) throws -> Sheet {
    try sheets[Pair(user, address)] ?? Sheet()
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

  mutating func rank(_ sources: [String], of user: UserID) throws -> Gains {
    let ranking = SourceRanking(chosen: sources)
    try rankings.put(sources.isEmpty ? nil : ranking, at: user)
    var gains = Gains()
    for (key, _) in try contested.rows(in: .under(user)) {
      let sheet = try sheet(key.second, of: user)
      let credits = sheet.merged(by: ranking)
      if credits != sheet.credits { try put(sheet, crediting: credits, at: key, &gains) }
    }
    return gains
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
