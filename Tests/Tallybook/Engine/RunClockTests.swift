import Tallybook
import TallybookTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct RunClockTests {
  @Test func theClockCompletesAPomodoroAndEndsWithTheBook() async throws {
    let test = try TestBook(users: "ada")
    let book = Book(test.store)
    try test.send(AddFocusTask(task: "t", title: "Write", list: .todo), as: .user("ada"))
    try test.send(StartPomodoro(task: "t"), as: .user("ada"))
    test.now = test.now.adding(minutes: 26)
    let listener = test.store.locks.notifier.listen()
    async let clock: Void = book.runClock(every: .milliseconds(1))
    while try test.events(ofType: "pomodoro.completed").isEmpty { try await offPool { listener.wait() } }
    await book.close()
    await clock
  }
}
