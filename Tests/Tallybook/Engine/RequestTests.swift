import Tallybook
import TallybookTestSupport
import Testing

@Suite struct RequestTests {
  private let book: TestBook

  init() throws { book = try TestBook(users: "ada", "bob") }

  @Test(arguments: [
    (#"{"command":"user.regster"}"#, "invalid", "Did you mean 'user.register'?"),
    (#"{"command":"friends"}"#, "invalid", "That is a query."),
    (#"{"command":"user.register","usrname":"Eve"}"#, "invalid", "Did you mean 'username'?"),
    (#"{"command":"task.add","title":"x","actr":"ada"}"#, "invalid", "Did you mean 'actor'?"),
    (#"{"command":"task.add","actor":"ada","title":"x","title":"y"}"#, "invalid", "'title' is given twice"),
    (#"{"command":"tick","actor":"ada","actor":"bob"}"#, "invalid", "'actor' is given twice"),
    (#"{"command":"tick","actor":null}"#, "invalid", "'actor' is null"),
    (#"{"command":"tick","query":"friends"}"#, "invalid", "exactly one"),
    (#"{"command":"task.add","actor":"ada"}"#, "invalid", "'title' is missing"),
    (#"{"command":"task.add","title":"x"}"#, "invalid", "'actor'"),
    (
      #"{"command":"task.add","actor":"ada","title":"x","estimate":1.5}"#, "invalid",
      "'estimate' must be a whole number"
    ),
    (#"{"command":"task.add","actor":"ada","title":"x","estimate":1e30}"#, "invalid", "'estimate'"),
    (#"{"command":"tick","id":"two words"}"#, "invalid", "'id' must be"),
    (#"{"command":"tick","at":"2026-06-01T12:05:00.001Z"}"#, "invalid", "5 minutes ahead"),
    (#"{"command":"tick","zone":"Mars/Olympus"}"#, "invalid", "'zone'"),
    (#"{"command":"tick","actor":"eve"}"#, "not_found", "'eve'"),
    (#"{"command":"tick","actor":"ada"}"#, "forbidden", "for the operator"),
    (#"{"command":"friend.request","actor":"ada","user":"ada"}"#, "invalid", "'user'"),
    (#"{"command":"show.admit","actor":"ada","show":"s9","user":"bob"}"#, "forbidden", "for staff"),
    (#"{"command":"show.admit","show":"s9","user":"bob"}"#, "not_found", "'s9'"),
    (#"{"query":"friends","user":"ada","limit":1001}"#, "invalid", "from 1 to 1000"),
    (#"{"query":"friends","user":"ada","after":"8101"}"#, "invalid", "'after'"),
    (#"{"query":"health-range","user":"ada","from":"2010-01-01"}"#, "too_large", "3660 days"),
    ("[]", "invalid", "JSON object"),
  ])
  func aBadLineIsRefusedWithItsCause(line: String, code: String, cause: String) throws {
    let error = book.run([line])[0]["error"]
    #expect(error?["code"]?.string == code)
    #expect(error?["message"]?.string?.contains(cause) == true, "\(error ?? .null)")
    #expect(try book.store.position == 2)
  }

  @Test func limitsCountBytesAndOutrankOtherFaults() {
    func post(_ count: Int, _ extra: String = "") -> JSON? {
      let text = String(repeating: "é", count: count)
      return book.run([#"{"command":"post.publish",\#(extra)"feed":"news","text":"\#(text)"}"#])[0]["error"]?[
        "code"]
    }
    #expect(post(8192) == nil)
    #expect(post(8193) == "too_large")
    #expect(post(8193, #""colour":1,"#) == "too_large")
  }

  @Test func typedRequestsMeetTheSameRules() {
    #expect(book.refusal(LogWorkout(kind: .run, minutes: -5), as: .user("ada")) == .invalid)
    #expect(book.refusal(LogWorkout(kind: .run, minutes: Amount(.max)), as: .user("ada")) == .invalid)
    #expect(
      book.refusal(LogWorkout(kind: .run, start: Timestamp(milliseconds: .min), minutes: 5), as: .user("ada"))
        == .invalid)
    #expect(book.refusal(RequestFriend(user: "not an id"), as: .user("ada")) == .invalid)
    #expect(book.refusal(FeedQuery(.wall("")), as: .user("ada")) == .invalid)
    #expect(book.refusal(FeedQuery(.news), as: .anonymous) == .unauthenticated)
  }

  @Test func anIDIsRefusedForOtherContentAndBelongsToItsCaller() throws {
    let failures = try book.failures(
      in: """
        {"command":"task.add","id":"k","actor":"ada","title":"Write"}
        {"command":"task.add","id":"k","actor":"ada","title":"Read"} => "id_reused"
        {"command":"task.add","id":"k","actor":"ada","title":"Write","list":"inventory"} => "id_reused"
        {"command":"task.add","id":"k","actor":"ada","title":"Write","at":"2026-03-02T00:00:00Z"} => "id_reused"
        {"command":"pomodoro.finish","id":"k","actor":"ada"} => "id_reused"
        {"command":"friend.request","id":"k","actor":"ada","user":"nobody"} => "id_reused"
        {"command":"friend.request","id":"k","actor":"ada","user":"not an id"} => "invalid"
        {"command":"task.add","id":"k","actor":"bob","title":"Read"}
        # A refusal leaves no trace, so its id stays free.
        {"command":"friend.accept","id":"r","actor":"ada","user":"bob"} => "not_found"
        {"command":"friend.request","id":"r","actor":"ada","user":"bob"}
        """)
    #expect(failures == [])
  }

  @Test func onlyCommandsForStaffAreExemptFromTheWorkLimit() {
    #expect([Access.staff, .admins, .users, .anyone].map(\.isTrusted) == [true, true, false, false])
  }
}
