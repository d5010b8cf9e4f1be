import Foundation
import Tallybook

/// A made-up community: four weeks of habits and focus up to yesterday, and last night's show.
/// Its seed is fixed, so only the dates differ from one day to the next.
struct DemoCommunity {
  private static let users: [UserID] = [
    "ada", "bob", "cyd", "dev", "eli", "fay", "gus", "hana", "ivo", "jun", "kim", "lea", "max", "noor", "oli",
    "pia",
  ]
  private static let wallPosts = [
    "Hello from row three 👋", "That opening song!", "Anyone else guessing every answer?",
    "Best show of the season",
    "¡Qué nervios!", "I knew that one", "The band is on fire tonight", "Too slow on the buzzer, again",
  ]
  private static let questions = [
    ("What is the capital of Peru?", ["Quito", "Lima", "La Paz"], 1),
    ("Which planet has the shortest year?", ["Mercury", "Venus", "Mars"], 0),
    ("How many minutes has a classic pomodoro?", ["15", "20", "25"], 2),
  ]

  private let today: LocalDate
  private var random = SeededRandom(seed: 2026)
  private var requests: [Request] = []

  init(now: Timestamp) throws {
    today = Zone.utc.date(at: now)
    try addPeople()
    for daysAgo in (1...28).reversed() {
      for (index, user) in Self.users.enumerated() {
        try addHealth(of: user, daysAgo: daysAgo, keenness: 20 + index * 7 % 50)
        if index < 6, today.advanced(by: -daysAgo).weekday < 5 { try addFocus(of: user, daysAgo: daysAgo) }
      }
    }
    try addShow()
  }

  func fill(_ store: Store) throws { for reply in store.perform(requests) { _ = try reply.get() } }

  private mutating func addPeople() throws {
    let start = time(daysAgo: 29, minute: 0)
    for user in Self.users {
      try add(RegisterUser(user: user, username: user.rawValue.capitalized), at: start)
      try add(
        AddFocusTask(task: "report", title: "Write the report", list: .todo, estimate: 8), as: user, at: start
      )
    }
    for (index, user) in Self.users.enumerated() {
      for other in Self.users[..<index] where random.chance(other == "ada" ? 60 : 25) {
        try add(RequestFriend(user: other), as: user, at: start)
        if random.chance(85) { try add(AcceptFriend(user: user), as: other, at: start) }
      }
    }
  }

  private mutating func addHealth(of user: UserID, daysAgo: Int, keenness: Int) throws {
    let evening = time(daysAgo: daysAgo, minute: 19 * 60)
    let steps = random.int(2000...6000) + keenness * random.int(40...120)
    let totals = SetActivity(
      date: today.advanced(by: -daysAgo), steps: Amount(steps), distance: Amount(steps * 3 / 4),
      energy: Amount(steps / 25), stand: Amount(random.int(60...180)), sleep: Amount(random.int(330...510)))
    try add(totals, as: user, at: evening)
    guard random.chance(keenness) else { return }
    let (kind, pace) = random.pick([(WorkoutKind.run, 170), (.cycle, 380), (.walk, 85), (.yoga, 0)])
    let minutes = random.int(20...70)
    let meters = pace > 0 ? Amount(minutes * pace) : nil
    try add(
      LogWorkout(kind: kind, minutes: Amount(minutes), meters: meters, kcal: Amount(minutes * 7)), as: user,
      at: evening)
  }

  private mutating func addFocus(of user: UserID, daysAgo: Int) throws {
    for slot in [18, 19, 20, 21, 22, 28, 29, 30, 32] where random.chance(slot < 24 ? 75 : 45) {
      let start = time(daysAgo: daysAgo, minute: slot * 30)
      try add(StartPomodoro(task: "report"), as: user, at: start)
      for _ in 0..<2 where random.chance(slot < 24 ? 15 : 35) {
        try add(
          InterruptPomodoro(kind: random.pick([.internal, .external])), as: user,
          at: start.adding(minutes: random.int(1...24)))
      }
      try add(FinishPomodoros(), as: user, at: start.adding(minutes: 25))
    }
  }

  private mutating func addShow() throws {
    let start = time(daysAgo: 1, minute: 20 * 60)
    try add(
      ScheduleShow(show: "live", title: "Tally Tonight", starts: start, ends: start.adding(minutes: 120)),
      at: start)
    try add(
      PublishPost(feed: .news, text: "Doors open at seven. Bring your phone.", title: "Tonight"), at: start)
    for user in Self.users { try add(AdmitToShow(show: "live", user: user), at: start) }
    for (index, (text, choices, correct)) in Self.questions.enumerated() {
      let question = QuestionID("q\(index + 1)")
      let opened = start.adding(minutes: 10 + 30 * index)
      try add(
        AddQuestion(
          question: question, show: "live", text: text, choices: choices, correct: [correct], seconds: 30),
        at: start)
      try add(OpenQuestion(question: question), at: opened)
      for user in Self.users where random.chance(90) {
        let choice = random.chance(60) ? correct : random.int(0...2)
        try add(
          AnswerQuestion(question: question, choice: choice), as: user,
          at: opened.adding(milliseconds: random.int(900...25_000)))
      }
      try add(CloseQuestion(question: question), at: opened.adding(seconds: 30))
      for minute in 1...8 {
        let post = PublishPost(
          feed: .wall("live"), text: Self.wallPosts[(minute + 3 * index) % Self.wallPosts.count])
        try add(post, as: random.pick(Self.users), at: opened.adding(minutes: minute))
      }
    }
  }

  private func time(daysAgo: Int, minute: Int) -> Timestamp {
    Timestamp(milliseconds: 0).adding(days: today.ordinal - daysAgo, minutes: minute)
  }

  private mutating func add(_ command: some Decidable, as user: UserID? = nil, at time: Timestamp) throws {
    requests.append(try Request(command, Envelope(user.map(Caller.user) ?? .operator, at: time)))
  }
}
