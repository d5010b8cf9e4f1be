import TallybookFeatureKit

/// The pieces that one source's stored samples would have in another zone, for one UTC day.
///
/// A sent sample with an id matches the stored sample with that id and reading. A sent sample without an id
/// matches every stored sample with the same reading.
struct DayReassignment {
  private struct Identity: Hashable {
    let reading: DaySamples.Reading
    let id: SampleID?
  }

  private struct Cut {
    /// The sample's index among the samples that were sent.
    let sample: Int
    var pieces: [(span: Range<Int>, date: LocalDate)] = []
  }

  private var daySamples: DaySamples
  private let source: Int
  private var cuts: [Identity: Cut] = [:]

  private init(_ daySamples: DaySamples, source: String) {
    self.daySamples = daySamples
    self.source = self.daySamples.enter(source)
  }

  /// A `DayReassignment` for each UTC day that the samples touch.
  static func all(
    of samples: [HealthSample], from source: String, along days: [LocalDayStart],
    sampleDays: (DaySamples.Address) throws -> DaySamples
  ) throws -> [DaySamples.Address: DayReassignment] {
    var reassignments: [DaySamples.Address: DayReassignment] = [:]
    for (index, sample) in samples.enumerated() {
      try sample.cut(along: days) { address, span, date in
        if reassignments[address] == nil {
          reassignments[address] = DayReassignment(try sampleDays(address), source: source)
        }
        reassignments[address]?.add(span, on: date, of: sample, at: index)
      }
    }
    return reassignments
  }

  /// The indices of the samples that have some part which now counts on another local day.
  var misplaced: [Int] {
    daySamples.livePieces.compactMap { stored in
      guard let cut = cut(of: stored) else { return nil }
      let differs = cut.pieces.contains {
        $0.date != stored.date && ($0.span == stored.span || $0.span.overlaps(stored.span))
      }
      return differs ? cut.sample : nil
    }
  }

  /// The UTC day with its old pieces replaced by the new pieces.
  var applied: DaySamples {
    var replaced: Set<Identity> = []
    let pieces = daySamples.pieces.flatMap { stored -> [DaySamples.Piece] in
      guard !stored.isDeleted, let cut = cut(of: stored) else { return [stored] }
      guard replaced.insert(Identity(reading: stored.reading, id: stored.id)).inserted else { return [] }
      return cut.pieces.map {
        DaySamples.Piece(reading: stored.reading, span: $0.span, date: $0.date, id: stored.id)
      }
    }
    var result = daySamples
    result.pieces = []
    result.add(pieces)
    return result
  }

  private mutating func add(_ span: Range<Int>, on date: LocalDate, of sample: HealthSample, at index: Int) {
    let identity = Identity(reading: sample.reading(from: source), id: sample.sample)
    // A command may hold a sample twice.
    guard cuts[identity]?.sample ?? index == index else { return }
    cuts[identity, default: Cut(sample: index)].pieces.append((span, date))
  }

  private func cut(of stored: DaySamples.Piece) -> Cut? {
    cuts[Identity(reading: stored.reading, id: stored.id)] ?? cuts[Identity(reading: stored.reading, id: nil)]
  }
}
