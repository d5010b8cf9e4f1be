import Tallybook

/// Samples, gathered by user, source and zone into as few commands as can hold them.
///
/// These commands need no ids: a book knows a sample by its content, also after it has been deleted. Known
/// samples keep their days, since a later export may give all its times in the zone where it was made.
struct SampleParcels {
  private struct Address: Hashable {
    let user: UserID
    let source: String
    let zone: Zone
  }

  private struct Parcel {
    let address: Address
    var rows: [Int] = []
    var samples: [HealthSample] = []
  }

  private static let capacity = 5000

  private var parcels: [Parcel] = []
  private var open: [Address: Int] = [:]

  mutating func add(_ sample: SampleRow, of person: People.Person, row: Int) {
    let address = Address(user: person.id, source: sample.source, zone: sample.start.zone ?? person.zone)
    if open[address].map({ parcels[$0].rows.count == Self.capacity }) ?? true {
      open[address] = parcels.count
      parcels.append(Parcel(address: address))
    }
    guard let index = open[address] else { return }
    // The length is kept, so that an hour stays one when the clocks change.
    let start = sample.start.moment(in: person.zone)
    let end = start.adding(milliseconds: sample.end.moment().milliseconds(since: sample.start.moment()))
    parcels[index].rows.append(row)
    parcels[index].samples.append(
      HealthSample(
        metric: sample.metric, start: start, end: end, value: sample.metric == .sleep ? nil : sample.value))
  }

  func send(to store: Store, fates: inout [Fate?]) throws {
    let letters = parcels.map { parcel in
      Letter(
        RecordSamples(source: parcel.address.source, samples: parcel.samples, keepDays: true),
        Envelope(.user(parcel.address.user), zone: parcel.address.zone))
    }
    for (parcel, reply) in zip(parcels, try store.deliver(letters)) {
      guard let result = try? reply.get().result as? RecordedSamples else {
        for row in parcel.rows { fates[row] = .failed(reply.refusal?.message ?? "") }
        continue
      }
      for rejection in result.rejections { fates[parcel.rows[rejection.index]] = .failed(rejection.message) }
      // The book tells how many were new but not which, and the report only counts them.
      for (place, row) in parcel.rows.filter({ fates[$0] == nil }).enumerated() {
        fates[row] = place < result.added ? .added : .duplicate
      }
    }
  }
}
