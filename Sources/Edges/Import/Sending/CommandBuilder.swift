import Tallybook

/// Builds the command for a row that does not depend on the book's current state.
struct CommandBuilder {
  let options: ImportOptions
  let people: UserLookup
  let ids: CommandIDs

  func command(joining one: UserID, _ another: UserID) throws -> PendingCommand {
    let (user, other) = (try people.person(min(one, another)).id, try people.person(max(one, another)).id)
    let id = CommandIDs.id("edge", of: [user.rawValue, other.rawValue])
    return PendingCommand(ConnectFriends(user: user, other: other), Envelope(.operator, id: id))
  }

  func command(for pomodoro: PomodoroRow) throws -> PendingCommand {
    let person = try people.person(nil)
    let start = pomodoro.start.moment(in: person.zone)
    let id = try ids.id("pomodoro", of: start.description, by: person.id)
    return PendingCommand(
      RecordPomodoro(start: start, minutes: pomodoro.minutes, note: pomodoro.note),
      Envelope(.user(person.id), id: id, zone: pomodoro.start.zone ?? person.zone))
  }

  /// The command id uses the file's order of choices, so a question is recognized however it was shuffled.
  func command(for written: QuestionRow) throws -> PendingCommand {
    guard let show = options.show else { throw RowOutcome.failed("It names no show.") }
    var random = SystemRandomNumberGenerator()
    let question = options.shuffles ? written.shuffled(using: &random) : written
    let command = AddQuestion(
      show: show, text: question.text, choices: question.choices.nonEmpty, correct: question.correct.nonEmpty,
      accepted: question.accepted.nonEmpty, points: question.points,
      seconds: options.seconds ?? question.seconds)
    let parts = [show.rawValue, written.text, "\(written.correct)"] + written.choices + written.accepted
    return PendingCommand(command, Envelope(.operator, id: CommandIDs.id("question", of: parts)))
  }

  func command(for place: PlaceRow) -> PendingCommand {
    let command = AddPlace(
      name: place.name, category: place.category, lat: place.position.latitude, lon: place.position.longitude,
      address: place.address)
    return PendingCommand(command, Envelope(.operator, id: CommandIDs.id("place", of: place.identity)))
  }
}

extension Array {
  fileprivate var nonEmpty: Self? { isEmpty ? nil : self }
}
