import TallybookAccounts
import TallybookFeatureKit

extension WorkoutsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ListedWorkout> {
    let user = try context.healthSubject(user)
    let total = try HealthHistory(of: user, in: context.health).workoutCount
    return try page(of: context.health.workouts.byStart, in: .under(user), descending: true, total: total) {
      ListedWorkout(
        workout: $0.third, kind: $1.kind, start: $1.start, minutes: $1.minutes, meters: $1.meters,
        kcal: $1.kcal,
        date: $1.date)
    }
  }
}

extension SamplesQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ListedSample> {
    let user = try context.privateSubject(user)
    let date = try date ?? context.today(for: user)
    var samples: [SampleID: ListedSample] = [:]
    // Read the neighbouring UTC days too. No zone is a whole day from UTC, and sleep is listed on the day of
    // its end.
    for day in date.ordinal - 1...date.ordinal + 1 {
      let daySamples = try context.health.samples.daySamples(
        DaySamples.Address(metric: metric, day: day), of: user)
      for piece in daySamples.livePieces where piece.date == date {
        let (id, reading) = (daySamples.id(of: piece, metric), piece.reading)
        samples[id] = ListedSample(
          sample: id, source: daySamples.sources[reading.source],
          start: Timestamp(milliseconds: reading.start),
          end: Timestamp(milliseconds: reading.end), value: Amount(thousandths: reading.thousandths))
      }
    }
    return try page(of: Array(samples.values), by: { Pair($0.start, $0.sample) }, item: { $0 })
  }
}

extension SourcesQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<SampleSource> {
    let user = try context.privateSubject(user)
    let ranking = try context.health.samples.ranking(of: user)
    return try page(
      of: context.health.samples.sources.rows(in: .under(user)),
      by: { Pair(ranking.tier(of: $0.value.name), $0.key.second) },
      item: { SampleSource(source: $0.value.name, samples: $0.value.samples) })
  }
}
