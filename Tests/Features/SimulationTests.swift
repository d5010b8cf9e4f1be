import TallybookSimulation
import Testing

@Suite(.timeLimit(.minutes(15))) struct SimulationTests {
  @Test func randomHistoriesAgreeWithAPlainModel() throws {
    var tally = SimulationTally()
    for seed in 1...UInt64(2) { tally.add(try History.run(seed: seed)) }

    // A run that refused nearly everything would agree too easily.
    let wanted = [
      "user.erase", "user.block", "password.change", "show.dismiss", "show.award", "raffle.draw",
      "post.delete",
      "post.hide", "comment.add", "group.leave", "message.send", "user.mute", "answer.grade",
      "question.rekey",
      "question.remove", "points.award", "workout.delete", "samples.record", "scoring.set",
      "pomodoro.interrupt",
      "pomodoro.abandon", "place.update", "notifications.read",
    ]
    #expect(wanted.filter { tally.accepted[$0, default: 0] < 3 } == [])
    #expect(tally.accepted["quiz.answer", default: 0] >= 30)
    #expect(tally.retries >= 100)
  }

  @Test func commandsFromTheSchemasKeepTheStoreSound() throws {
    var options = SimulationOptions()
    options.stepsPerRound = 100
    let accepted = try History.run(seed: 4, options: options).accepted
    #expect(accepted.count >= 60)
    let ofEpisodes = ["guest.register", "picture.remove", "device.remove", "answers.grade"]
    #expect(ofEpisodes.filter { accepted[$0] == nil } == [])
  }

  @Test(arguments: PlantedFault.allCases.filter { $0 != .none })
  func aPlantedFaultIsFound(fault: PlantedFault) {
    var options = SimulationOptions()
    (options.fault, options.stepsPerRound) = (fault, 50)
    #expect(throws: BrokenPromise.self) {
      for seed in 1...UInt64(7) { _ = try History.run(seed: seed, options: options) }
    }
  }
}
