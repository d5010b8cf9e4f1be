import Foundation
import Synchronization

/// One caller's commands and queries, which run in the order of submission. Not thread-safe.
package final class RequestStream {
  /// Replies that may still be pending. Any thread may wait for them.
  package struct Ticket: Sendable {
    fileprivate let parts: [Part]
    fileprivate let queries: QueryRunner

    /// Blocks until every request has its reply.
    package func wait() -> [Reply] {
      parts.flatMap { part in
        var replies = part.wait()
        // A failed commit also fails the queries among its commands. They need no commit, so answer them again.
        for index in replies.indices {
          guard case .failure(let refusal) = replies[index], refusal.code == .unavailable,
            part.requests.indices.contains(index), !part.requests[index].isCommand
          else { continue }
          replies[index] = queries.answer(part.requests[index...index])[0]
        }
        return replies
      }
    }
  }

  fileprivate final class Part: Sendable {
    /// Empty if the requests were answered without the committer.
    let requests: [Request]
    private let replies = Mutex<[Reply]?>(nil)
    private let done = DispatchGroup()

    init(_ requests: [Request]) {
      self.requests = requests
      done.enter()
    }

    convenience init(answered replies: [Reply]) {
      self.init([])
      finish(replies)
    }

    @Sendable func finish(_ replies: [Reply]) {
      self.replies.withLock { $0 = replies }
      done.leave()
    }

    func wait() -> [Reply] {
      done.wait()
      return replies.withLock { $0 ?? [] }
    }
  }

  private let committer: Committer
  private let queries: QueryRunner
  private let groupLimit: Int
  /// The part that was last submitted to the committer.
  private var last: Part?

  init(committer: Committer, queries: QueryRunner, groupLimit: Int) {
    self.committer = committer
    self.queries = queries
    self.groupLimit = groupLimit
  }

  /// Starts the requests, with as few commits as it can. It blocks only for queries and preparations.
  package func submit(_ requests: [Request]) -> Ticket {
    var parts: [Part] = []
    var rest = requests[...]
    while var first = rest.first {
      guard first.isCommand else {
        // Queries must see earlier commands. Once those have committed, the queries need no lock.
        _ = last.take()?.wait()
        let leading = rest.prefix { !$0.isCommand }
        parts.append(Part(answered: queries.answer(leading)))
        rest = rest.dropFirst(leading.count)
        continue
      }
      rest = rest.dropFirst()
      if first.preparation != nil {
        // A preparation may read the book, so the earlier commands are committed first.
        _ = last.take()?.wait()
        do { try queries.prepare(&first) } catch {
          parts.append(
            Part(answered: [.failure(queries.reworded(Refusal(error), for: first.envelope.caller))]))
          continue
        }
      }
      let following = rest.prefix { $0.preparation == nil }
      rest = rest.dropFirst(following.count)
      let part = Part([first] + following)
      committer.submit(
        Submission(
          part.requests, from: .stream(ObjectIdentifier(self)), groupLimit: groupLimit,
          completion: part.finish))
      parts.append(part)
      last = part
    }
    return Ticket(parts: parts, queries: queries)
  }
}
