import Tallybook

/// Groups samples by user, source and zone into as few commands as possible.
///
/// These commands need no ids, because a book recognizes a sample by its content, even after deletion. Known
/// samples keep their days, since a later export may give all its times in the zone where it was made.
struct SampleBatches {
  private struct Address: Hashable {
    let user: UserID
    let source: String
    let alias: String?
    let zone: Zone
  }

  private struct Batch {
    let address: Address
    var rows: [Int] = []
    var samples: [HealthSample] = []

    /// The earlier and the later samples, so that each half touches fewer days.
    var halves: [Batch] {
      let order = samples.indices.sorted { samples[$0].start < samples[$1].start }
      return [order[..<(order.count / 2)], order[(order.count / 2)...]].map { half in
        Batch(address: address, rows: half.map { rows[$0] }, samples: half.map { samples[$0] })
      }
    }
  }

  private static let capacity = 5000
  /// The refusal reasons that splitting a batch may avoid.
  private static let excesses: Set<String?> = ["too_many_days", "too_much_work"]

  private var batches: [Batch] = []
  private var open: [Address: Int] = [:]

  mutating func add(_ sample: SampleRow, of person: UserLookup.Person, row: Int) {
    let zone =
      sample.isExported
      ? person.zone(ofExported: sample.start, recordedIn: sample.zone) : sample.start.zone ?? person.zone
    let address = Address(user: person.id, source: sample.source, alias: sample.alias, zone: zone)
    if open[address].map({ batches[$0].rows.count == Self.capacity }) ?? true {
      open[address] = batches.count
      batches.append(Batch(address: address))
    }
    guard let index = open[address] else { return }
    // Keep the duration, so that an hour stays an hour when the clocks change.
    let start = sample.start.moment(in: person.zone)
    let end = start.adding(milliseconds: sample.end.moment().milliseconds(since: sample.start.moment()))
    batches[index].rows.append(row)
    batches[index].samples.append(
      HealthSample(
        metric: sample.metric, start: start, end: end, value: sample.metric == .sleep ? nil : sample.value))
  }

  func send(to store: Store, outcomes: inout [RowOutcome?]) throws {
    var pending = batches
    while !pending.isEmpty { pending = try send(pending, to: store, outcomes: &outcomes).flatMap(\.halves) }
  }

  /// Sends the batches, and returns those that were too large for one command.
  private func send(_ batches: [Batch], to store: Store, outcomes: inout [RowOutcome?]) throws -> [Batch] {
    var excessive: [Batch] = []
    let commands = batches.map { batch in
      PendingCommand(
        RecordSamples(
          source: batch.address.source, samples: batch.samples, keepDays: true, alias: batch.address.alias),
        Envelope(.user(batch.address.user), zone: batch.address.zone))
    }
    for (batch, reply) in zip(batches, try store.deliver(commands)) {
      if batch.rows.count > 1, Self.excesses.contains(reply.refusal?.reason) {
        excessive.append(batch)
        continue
      }
      guard let result = try? reply.get().result as? RecordedSamples else {
        for row in batch.rows { outcomes[row] = .failed(reply.refusal?.message ?? "") }
        continue
      }
      for rejection in result.rejections {
        outcomes[batch.rows[rejection.index]] = .failed(rejection.message)
      }
      // The book tells how many were new but not which, and the report only counts them.
      for (place, row) in batch.rows.filter({ outcomes[$0] == nil }).enumerated() {
        outcomes[row] = place < result.added ? .added : .duplicate
      }
    }
    return excessive
  }
}
