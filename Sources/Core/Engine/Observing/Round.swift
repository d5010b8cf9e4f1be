/// Answers viewers at one position and one moment.
struct Round {
  private let reading: Reading
  private let doorway: Context
  private let answers: AnswerCache

  init(_ reading: Reading) {
    self.reading = reading
    doorway = reading.context(for: Envelope(.anonymous))
    answers = AnswerCache(at: reading.position, isAtOneMoment: true)
  }

  var position: Int { reading.position }

  /// How many times a query was run.
  var runs: Int { answers.runs }

  func caller(of viewer: Viewer) throws -> Caller { try viewer.identify?(doorway) ?? viewer.envelope.caller }

  func answer(_ viewer: Viewer) throws -> (answer: SharedAnswer, followsClock: Bool) {
    var envelope = viewer.envelope
    envelope.caller = try caller(of: viewer)
    try envelope.checkTime(clock: reading.clock)
    return try answers.answer(viewer.query, about: viewer.subject, in: reading.context(for: envelope))
  }
}
