import TallybookFeatureKit

/// Some of the users who have reported on one day. New rates reach the boards in the order of shards.
///
/// A slice of that work ends with a shard, not with a user or after a count. So its event names nobody, and covers
/// the same days of everybody else when it is replayed after an erasure.
struct ReportShard: Comparable {
  private static let bits = 10

  /// What keys and rows hold.
  let ordinal: Int

  init(ordinal: Int) { self.ordinal = ordinal }

  init(_ date: LocalDate, number: Int) { ordinal = date.ordinal << Self.bits | number & (1 << Self.bits - 1) }

  init(_ date: LocalDate, of user: UserID) {
    let hash = user.rawValue.stableHash
    self.init(date, number: Int(truncatingIfNeeded: hash ^ hash >> 32))
  }

  static func first(of date: LocalDate) -> ReportShard { ReportShard(date, number: 0) }
  static func last(of date: LocalDate) -> ReportShard { ReportShard(date, number: 1 << bits - 1) }

  var date: LocalDate { LocalDate(ordinal: ordinal >> Self.bits) }
  var number: Int { ordinal & (1 << Self.bits - 1) }

  static func < (left: ReportShard, right: ReportShard) -> Bool { left.ordinal < right.ordinal }
}

/// A pass over the reported days that takes the boards from one schedule to another.
struct Rescoring: TableValue {
  /// The reported days in a slice, which take less than a tenth of a second.
  static let sliceSize = 5000

  let old: RateSchedule
  let new: RateSchedule
  /// The first shard that is still scored by `old`.
  var next: ReportShard

  /// Nil if the schedules are the same.
  init?(from old: RateSchedule, to new: RateSchedule) {
    guard let first = new.differences(from: old).first?.first else { return nil }
    (self.old, self.new, next) = (old, new, .first(of: first))
  }

  init(row reader: inout ByteReader) throws {
    func schedule() throws -> RateSchedule {
      var row = ByteReader(try reader.take(Int(cbor: &reader)))
      return try RateSchedule(row: &row)
    }
    (old, new) = try (schedule(), schedule())
    next = ReportShard(ordinal: try Int(cbor: &reader))
  }

  func write(row writer: inout ByteWriter) {
    for schedule in [old, new] {
      var row = ByteWriter()
      schedule.write(row: &row)
      row.count.write(cbor: &writer)
      writer.append(row.bytes)
    }
    next.ordinal.write(cbor: &writer)
  }

  /// The rates by which the boards have a user's day at present.
  func rates(on date: LocalDate, of user: UserID) -> Rates {
    (ReportShard(date, of: user) < next ? new : old)[date]
  }

  /// The reports that it has yet to score, up to a shard or else to the end.
  func remainder(through end: ReportShard? = nil) -> [KeyRange<Pair<Int, UserID>>] {
    new.differences(from: old).compactMap { firstDay, lastDay in
      let first = max(next, .first(of: firstDay))
      let last = [end, lastDay.map(ReportShard.last)].compactMap { $0 }.min()
      return first <= last ?? first ? .firstParts(from: first.ordinal, through: last?.ordinal) : nil
    }
  }
}
