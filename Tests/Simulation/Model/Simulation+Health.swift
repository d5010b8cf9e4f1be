import Tallybook
import TallybookTestSupport

extension Simulation {
  func setActivity() throws {
    let (user, day) = (someRegular(), Zone.utc.date(at: someSlot()))
    let steps = random.chance(70) ? random.pick([0, 100, random.int(1...9000), 200_001]) : nil
    let (meters, water) = (random.chance(50) ? random.int(0...9000) : nil, random.int(0...3000))
    let command = SetActivity(
      date: day, steps: steps.map(Amount.init(_:)), distance: meters.map(Amount.init(_:)),
      water: Amount(water))
    let time = book.now.adding(minutes: -random.pick([0, 0, 1, 5]))
    guard try accepts(command, as: .user(user), at: time, breaksSchema: steps == 200_001) else { return }
    let named: [HealthMetric: Int?] = [.steps: steps, .distance: meters, .water: water]
    model.diaries[user, default: Diary()].statements.append(
      Diary.Statement(day: day, at: time, totals: named.compactMapValues(\.self)))
  }

  func logWorkout() throws {
    let user = someRegular()
    let earlier = model.diaries[user]?.workouts ?? []
    let workout = Diary.Workout(
      kind: random.pick([.run, .cycle]), start: someSlot(), minutes: 5 * random.int(1...6),
      meters: random.int(0...6000))
    let command = LogWorkout(
      workout: WorkoutID(index: earlier.count), kind: workout.kind, start: workout.start,
      minutes: Amount(workout.minutes), meters: Amount(workout.meters))
    if try accepts(command, as: .user(user), conflict: earlier.contains(where: workout.repeats)) {
      model.diaries[user, default: Diary()].workouts.append(workout)
    }
  }

  func deleteWorkout() throws {
    let user = someRegular()
    guard let workouts = model.diaries[user]?.workouts, let index = recent(of: workouts.indices, last: 4),
      try accepts(
        DeleteWorkout(workout: WorkoutID(index: index)), as: .user(user), notFound: workouts[index].isDeleted)
    else { return }
    model.diaries[user]?.workouts[index].isDeleted = true
  }

  /// Ids come from a small pool, so a sample often comes twice, or after its deletion.
  func changeSamples() throws {
    let (user, id) = (someRegular(), SampleID(index: random.int(0...15)))
    guard random.chance(80) else {
      if try accepts(DeleteSamples(samples: [id]), as: .user(user)) {
        model.diaries[user, default: Diary()].deletedSamples.insert(id)
      }
      return
    }
    let (start, count) = (someSlot(), random.int(1...3))
    let sample = Diary.Sample(
      source: random.pick(["watch", "phone"]), slots: (0..<count).map { start.adding(minutes: 10 * $0) },
      stepsPerSlot: random.int(1...1500))
    let sent = HealthSample(
      sample: id, metric: .steps, start: start, end: start.adding(minutes: 10 * count),
      value: Amount(count * sample.stepsPerSlot))
    if try accepts(RecordSamples(source: sample.source, samples: [sent]), as: .user(user)) {
      model.diaries[user, default: Diary()].samples.merge([id: sample]) { first, _ in first }
    }
  }

  func setScoring() throws {
    let (from, rate) = (Zone.utc.date(at: someSlot()), random.pick([0, 5, 10, 25]))
    if try accepts(SetScoring(from: from, rates: [.steps: Double(rate) / 1000]), as: .operator) {
      model.stepRates.append((from, rate))
    }
  }

  func compareHealth() throws {
    let days = Dictionary(
      uniqueKeysWithValues: model.users.map { ($0, model.diaries[$0]?.days(of: $0) ?? [:]) })
    try compare(.health) { user in days[user, default: [:]].map { ($0, model.points(for: $1, on: $0)) } }
    for (user, diary) in model.diaries.sorted(by: { $0.key < $1.key }) {
      try ensure(book.query(WorkoutsQuery(user: user)).total, is: diary.workouts.count { !$0.isDeleted })
      for (day, totals) in days[user, default: [:]] {
        let found = try book.query(HealthDayQuery(user: user, date: day))
        try ensure(
          found.metrics.mapValues(\.value).filter { $0.value != 0 },
          is: totals.mapValues(Amount.init(_:)).filter { $0.value != 0 }, "\(day) of \(user)")
        try ensure(found.points, is: model.points(for: totals, on: day), "\(day) of \(user)")
      }
    }
  }

  /// On the Sunday or the Monday, around the midnight of those who are thirteen hours ahead.
  private func someSlot() -> Timestamp {
    time("2026-05-31T10:40:00Z").adding(days: random.int(0...1), minutes: 10 * random.int(0...3))
  }
}
