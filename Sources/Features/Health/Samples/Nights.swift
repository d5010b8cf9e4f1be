import TallybookFeatureKit

/// A period of sleep with only short breaks.
private struct Night {
  /// In milliseconds. A longer break starts a new night.
  static let longestBreak = 60 * 60_000

  /// Sorted, and not overlapping.
  private(set) var asleep: [Range<Int>]
  private(set) var waking: (time: Int, date: LocalDate)

  init(_ piece: DaySamples.Piece) { (asleep, waking) = ([piece.span], (piece.reading.end, piece.date)) }

  /// Adds a piece, or returns false if the night ended before the piece starts. Pieces must come in order of
  /// their start.
  mutating func extend(by piece: DaySamples.Piece) -> Bool {
    let end = asleep[asleep.count - 1].upperBound
    guard piece.span.lowerBound <= end + Self.longestBreak else { return false }
    if piece.span.upperBound > end { asleep.append(max(end, piece.span.lowerBound)..<piece.span.upperBound) }
    if (piece.reading.end, piece.date) > waking { waking = (piece.reading.end, piece.date) }
    return true
  }
}

extension DaySamples {
  /// The sleep for each local day, in thousandths of a minute. A night counts on the day of waking, which may
  /// be in the next UTC day. Later UTC days do not matter, so a change affects only its own and the previous
  /// UTC day.
  func sleep(until end: Int, followedBy next: DaySamples) -> [LocalDate: Int] {
    var nights: [Night] = []
    for piece in livePieces + next.livePieces where !piece.span.isEmpty {
      if nights.isEmpty || !nights[nights.count - 1].extend(by: piece) { nights.append(Night(piece)) }
    }
    var milliseconds: [LocalDate: Int] = [:]
    for night in nights {
      for span in night.asleep where span.lowerBound < end {
        milliseconds[night.waking.date, default: 0] += min(span.upperBound, end) - span.lowerBound
      }
    }
    return milliseconds.mapValues { ($0 + 30) / 60 }
  }
}
