import Tallybook
import TallybookTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct CommitterTests {
  /// Repeats of ids, erasures and histories that reach into the group which is being flushed.
  private let lines = (0..<240).flatMap { number in
    [
      #"{"command":"user.register","id":"r\#(number)","user":"u\#(number)","username":"user\#(number)"}"#,
      #"{"command":"workout.log","actor":"u\#(number)","workout":"w","kind":"run","minutes":\#(number + 1)}"#,
      #"{"command":"user.register","id":"r\#(number / 2)","user":"u\#(number / 2)","username":"user\#(number / 2)"}"#,
      #"{"query":"score-history","board":"health","user":"u\#(max(0, number - 12))"}"#,
    ] + (number % 100 == 99 ? [#"{"command":"user.erase","user":"u\#(number / 2 + 3)"}"#] : [])
  }

  private func answers(groupSize: Int) throws -> [JSON] {
    let book = try TestBook()
    let requests = try lines.map {
      try Request(line: JSON(parsing: $0), from: .operator, catalog: book.store.catalog)
    }
    let replies = book.store.stream(groupLimit: groupSize).submit(requests).wait()
    #expect(try book.reopened().erasures() == ["u52", "u102"])
    try book.audit()
    return replies.map { $0.json() }
  }

  @Test func groupsThatOverlapTheirFlushesAnswerAsOneGroupDoes() throws {
    let whole = try answers(groupSize: .max)
    #expect(whole.count { $0["duplicate"] == true } == 240)
    for size in [7, 60] { #expect(try answers(groupSize: size) == whole) }
  }

  @Test func aRefusalAmidAStreamIsWordedForItsCaller() throws {
    let book = try TestBook()
    let requests = try [
      Request(RegisterUser(user: "ada", username: "Ada", language: .es), Envelope(.operator)),
      Request(PublishPost(feed: .news, text: "Hola"), Envelope(.user("ada"))),
    ]
    let streamed = book.store.perform(requests)[1].json()
    #expect(streamed["error"]?["reason"] == "feed_closed")
    #expect(streamed["error"]?["message"]?.string?.contains("You may not") == false)
    #expect(streamed == book.store.perform([requests[1]])[0].json())
  }
}
