import Tallybook

/// A time in the format of RFC 3339 whose later parts may be missing: `2026-03`, `2026-03-02 20:05`.
struct PartialTime {
  /// The moment. A time without an offset is read as UTC.
  let reading: Timestamp
  let hasOffset: Bool

  init?(_ text: String) {
    guard let time = text.withBytes({ PartialTime(utf8: $0) }) else { return nil }
    self = time
  }

  init?(utf8 text: Bytes) {
    func completed(at place: Int, with missing: some Sequence<UInt8>) -> Timestamp? {
      guard place <= text.count else { return nil }
      return ByteWriter.withScratch { whole in
        whole.append(Bytes(rebasing: text[..<place]))
        for byte in missing { whole.append(byte) }
        whole.append(Bytes(rebasing: text[place...]))
        return Timestamp(utf8: whole.bytes)
      }
    }
    let ending = "0000-01-01T00:00:00Z".utf8.dropFirst(min(text.count, 19))
    if let time = Timestamp(utf8: text) ?? completed(at: 16, with: ":00".utf8) {
      (reading, hasOffset) = (time, true)
    } else if [4, 7, 10, 16].contains(text.count) || text.count >= 19,
      let time = completed(at: text.count, with: ending)
    {
      (reading, hasOffset) = (time, false)
    } else {
      return nil
    }
  }
}

extension Timestamp {
  /// The time as RFC 3339 spells it with the offset of a zone.
  func description(in zone: Zone) -> String {
    let minutes = zone.offsetSeconds(at: self) / 60
    guard minutes != 0 else { return description }
    return adding(minutes: minutes).description.dropLast() + Zone(offsetMinutes: minutes).description
  }
}
