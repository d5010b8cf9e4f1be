import TallybookFeatureKit

/// A subset of the users who have reported on one day. New rates are applied to the boards shard by shard.
///
/// A slice of that work always ends at a shard's boundary. So the slice's event names no user, and a replay
/// after an erasure covers the same days of all other users.
struct ReportShard: Comparable {
  private static let bits = 10

  /// The shard's number, as keys and rows store it.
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

/// A pass over the reported days that converts the boards from one rate schedule to another.
struct Rescoring: TableValue {
  /// The number of reported days in a slice, chosen so that a slice takes less than a tenth of a second.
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

  /// The rates at which the boards currently score a user's day.
  func rates(on date: LocalDate, of user: UserID) -> Rates {
    (ReportShard(date, of: user) < next ? new : old)[date]
  }

  /// The key ranges of the reports that are still to be rescored, through the shard `end` or else to the last
  /// report.
  func remainder(through end: ReportShard? = nil) -> [KeyRange<Pair<Int, UserID>>] {
    new.differences(from: old).compactMap { firstDay, lastDay in
      let first = max(next, .first(of: firstDay))
      let last = [end, lastDay.map(ReportShard.last)].compactMap { $0 }.min()
      return first <= last ?? first ? .firstParts(from: first.ordinal, through: last?.ordinal) : nil
    }
  }
}
