import TallybookFeatureKit

/// One user's samples of one metric during one day of UTC, in one row.
///
/// Samples are grouped by UTC day because sources overlap in absolute time, whatever zone each was sent with.
/// A sample that crosses a UTC or a local midnight is cut into pieces.
struct DaySamples: TableValue {
  /// The most pieces in a UTC day, which allows more than one a second. Each change reads all the pieces.
  static let capacity = 100_000
  /// The most sources in a UTC day. Merging a source goes over all higher-ranked sources again.
  static let sourceCapacity = 100

  struct Address: Hashable, Comparable {
    let metric: HealthMetric
    /// Days since the start of 1970 in UTC.
    let day: Int

    /// In milliseconds, like all times in this type.
    var end: Int { (day + 1) * Timestamp.millisecondsPerDay }

    func advanced(by days: Int) -> Address { Address(metric: metric, day: day + days) }

    static func < (left: Address, right: Address) -> Bool {
      (left.metric.index, left.day) < (right.metric.index, right.day)
    }
  }

  /// The content of a sample as its source sent it, which identifies a sample that has no id.
  struct Reading: Hashable {
    /// An index into `sources`.
    let source: Int
    let start: Int
    let end: Int
    let thousandths: Int
  }

  struct Piece {
    let reading: Reading
    let span: Range<Int>
    /// The local day on which the piece counts. For sleep, this is the day of the sample's end.
    let date: LocalDate
    let id: SampleID?
    /// A deleted sample is kept, so that it is recognized if it is sent again.
    var isDeleted = false
  }

  private(set) var sources: [String] = []
  /// Sorted by the start of their spans.
  var pieces: [Piece] = []
  /// The thousandths that this row has added to each local day.
  var credits: [LocalDate: Int] = [:]

  init() {}

  /// The index of a source, which is added if it is new.
  mutating func enter(_ source: String) -> Int {
    if let known = sources.firstIndex(of: source) { return known }
    sources.append(source)
    return sources.count - 1
  }

  mutating func add(_ new: [Piece]) {
    pieces += new
    pieces.sort { $0.span.lowerBound < $1.span.lowerBound }
  }

  /// The pieces that count. If a sample is stored both with and without an id, only the copy with the id
  /// counts.
  var livePieces: [Piece] {
    let named =
      pieces.contains { $0.id == nil } ? Set(pieces.lazy.filter { $0.id != nil }.map(\.reading)) : []
    return pieces.filter { !$0.isDeleted && ($0.id != nil || !named.contains($0.reading)) }
  }
}

extension DaySamples.Address {
  init(_ metric: HealthMetric, at time: Int) {
    self.init(metric: metric, day: time.flooredDivision(by: Timestamp.millisecondsPerDay))
  }
}

extension DaySamples.Address: TableKey, TableValue {
  init(key reader: inout ByteReader) throws {
    let index = try Int(key: &reader)
    guard HealthMetric.all.indices.contains(index) else { throw Malformed("a key names no metric") }
    self.init(metric: HealthMetric.all[index], day: try Int(key: &reader))
  }

  func write(key writer: inout ByteWriter) {
    metric.index.write(key: &writer)
    day.write(key: &writer)
  }

  init(row reader: inout ByteReader) throws { try self.init(key: &reader) }
  func write(row writer: inout ByteWriter) { write(key: &writer) }
}

/// Each piece is written as its difference from the one before, in about 15 bytes besides its id.
extension DaySamples {
  private enum Flag {
    static let (named, cut, deleted) = (1, 2, 4)
    static let width = 3
  }

  init(row reader: inout ByteReader) throws {
    sources = try [String](cbor: &reader)
    credits = try Dictionary(zip([LocalDate](cbor: &reader), [Int](cbor: &reader))) { first, _ in first }
    var (start, day) = (0, 0)
    while !reader.isAtEnd {
      let head = try Int(cbor: &reader)
      start += try Int(cbor: &reader)
      day += try Int(cbor: &reader)
      let reading = try Reading(
        source: head >> Flag.width, start: start, end: start + Int(cbor: &reader),
        thousandths: Int(cbor: &reader))
      let (from, to) =
        try head & Flag.cut == 0 ? (start, reading.end) : (Int(cbor: &reader), Int(cbor: &reader))
      guard sources.indices.contains(reading.source), from <= to else {
        throw Malformed("a sample is unsound")
      }
      pieces.append(
        Piece(
          reading: reading, span: from..<to, date: LocalDate(ordinal: day),
          id: head & Flag.named == 0 ? nil : try SampleID(cbor: &reader), isDeleted: head & Flag.deleted != 0)
      )
    }
  }

  func write(row writer: inout ByteWriter) {
    sources.write(cbor: &writer)
    let credits = credits.sorted { $0.key < $1.key }
    credits.map(\.key).write(cbor: &writer)
    credits.map(\.value).write(cbor: &writer)
    var (start, day) = (0, 0)
    for piece in pieces {
      let reading = piece.reading
      let isCut = piece.span != reading.start..<reading.end
      let flags =
        (piece.id == nil ? 0 : Flag.named) | (isCut ? Flag.cut : 0) | (piece.isDeleted ? Flag.deleted : 0)
      (reading.source << Flag.width | flags).write(cbor: &writer)
      (reading.start - start).write(cbor: &writer)
      (piece.date.ordinal - day).write(cbor: &writer)
      (reading.end - reading.start).write(cbor: &writer)
      reading.thousandths.write(cbor: &writer)
      if isCut {
        piece.span.lowerBound.write(cbor: &writer)
        piece.span.upperBound.write(cbor: &writer)
      }
      piece.id?.write(cbor: &writer)
      (start, day) = (reading.start, piece.date.ordinal)
    }
  }
}
