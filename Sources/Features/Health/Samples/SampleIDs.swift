import TallybookFeatureKit

extension DaySamples {
  /// The id of a piece's sample. A sample that was sent without an id gets one derived from its content and
  /// its first UTC day, so that the sample can be deleted although no index lists it.
  func id(of piece: Piece, _ metric: HealthMetric) -> SampleID {
    if let id = piece.id { return id }
    let reading = piece.reading
    let content = "\(reading.start) \(reading.end) \(reading.thousandths) \(sources[reading.source])"
    let day = LocalDate(ordinal: Address(metric, at: reading.start).day)
    return SampleID("\(metric.rawValue):\(day):\(String(content.stableHash, radix: 36))")
  }
}

extension DaySamples.Address {
  /// The sample's first UTC day; nil unless the id has the form of a derived id.
  init?(derived id: SampleID) {
    let parts = id.rawValue.split(separator: ":").map(String.init)
    guard parts.count == 3, let metric = HealthMetric(rawValue: parts[0]), let date = LocalDate(parts[1])
    else {
      return nil
    }
    self.init(metric: metric, day: date.ordinal)
  }
}
