import Foundation
import Tallybook
import TallybookServer

/// A server with routes and tasks of its own, for `Tests/Edges/Server/test_extending.py`.
@main enum ExtendedServer {
  struct Run: Decodable { let minutes: Int }
  struct Mishap: Error {}

  static func main() {
    let card = ServerRoute(.get, "/cards/:user", for: .users) { request in
      let user = UserID(request.parameters["user", default: ""])
      let rank = try request.book.query(RankQuery(board: .health, user: user), as: request.caller)
      return .text("\(user) has \(rank.points) points.")
    }
    let welcome = ServerTask("welcome") { book in
      try await book.subscribe("welcome", to: [UserRegistered.self]) { recorded in
        let news = PublishPost(feed: .news, text: "Somebody new has joined.")
        try await book.send(news, as: .operator, id: "welcome-\(recorded.position)")
      }
    }
    TallyServer.main(features: features, routes: [card] + otherRoutes, tasks: [welcome] + otherTasks)
  }

  static var features: [Feature] {
    if HeldQuery.path != nil { return [Feature("holding", queries: [HeldQuery.self])] }
    return ProcessInfo.processInfo.environment["ARRIVALS"] == nil
      ? [] : [Feature("arrivals", projections: [Arrivals.self])]
  }

  static var otherRoutes: [ServerRoute] {
    let wrongPath = ProcessInfo.processInfo.environment["EXTRA_PATH"]
    return [
      ServerRoute(.get, "/whoami", for: .anyone) {
        .text($0.caller.user?.rawValue ?? $0.argument("else") ?? "-")
      },
      ServerRoute(.post, "/runs", for: .users) { request in
        let run = LogWorkout(kind: .run, minutes: Amount(try request.decode(Run.self).minutes))
        let receipt = try await request.book.send(
          run, as: request.caller, id: request.header("Idempotency-Key"))
        return try .json(["position": receipt.position], status: 201)
      },
      ServerRoute(.get, "/epoch", for: .anyone) { _ in try .json(["at": Timestamp(milliseconds: 0)]) },
      ServerRoute(.delete, "/runs", for: .admins) { _ in ServerResponse(status: 204) },
      ServerRoute(.get, "/broken", for: .staff) { _ in throw Mishap() },
    ] + (wrongPath.map { [ServerRoute(.get, $0, for: .anyone) { _ in ServerResponse() }] } ?? [])
  }

  static var otherTasks: [ServerTask] {
    [
      ServerTask("flaky") { _ in throw Mishap() },
      ServerTask("farewell") { book in
        try? await Task.sleep(for: .seconds(86_400))
        try await book.send(RegisterUser(user: "last", username: "Last"), as: .operator)
      },
    ]
  }
}
