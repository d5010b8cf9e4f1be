import Foundation
import Synchronization
import Tallybook

/// `senders STORE FILE TASKS`: so many tasks each await one `book.send` after another, until the file is sent.
/// One more task asks for the top of the health board without pause. Prints the seconds from opening the book to
/// closing it, the percentiles of a send's wait and the number of queries, as JSON.
@main struct Senders {
  struct Failure: Error, CustomStringConvertible { let description: String }

  static func main() async {
    do {
      let words = CommandLine.arguments
      guard words.count == 4, let tasks = Int(words[3]), tasks > 0 else {
        throw Failure(description: "usage: senders STORE FILE TASKS")
      }
      print(try await measure(read(words[2]), in: words[1], tasks: tasks))
    } catch {
      FileHandle.standardError.write(Data("senders: \(error)\n".utf8))
      exit(1)
    }
  }

  static func read(_ path: String) throws -> [Line] {
    let rows = try String(contentsOfFile: path, encoding: .utf8)[...].utf8.split(
      separator: UInt8(ascii: "\n"))
    guard !rows.isEmpty else { throw Failure(description: "\(path) is empty") }
    return try zip(1..., rows).map { number, row in
      guard let line = Line(row) else { throw Failure(description: "line \(number) is not of the play") }
      return line
    }
  }

  static func measure(_ lines: [Line], in store: String, tasks: Int) async throws -> String {
    let started = ContinuousClock.now
    let book = try await Book.open(at: store, create: false)
    let reader = Task.detached { try await ask(book) }
    var waits: [Duration] = []
    var rest = lines[...]
    while let first = rest.first {
      let stretch = first.isOperators ? rest.prefix(1) : rest.prefix { !$0.isOperators }
      waits += try await send(stretch, to: book, tasks: tasks)
      rest = rest.dropFirst(stretch.count)
    }
    reader.cancel()
    let asked = try await reader.value
    await book.close()
    let seconds = started.duration(to: .now) / .seconds(1)
    waits.sort()
    let (p50, p99) = (waits[waits.count / 2] / .seconds(1), waits[waits.count * 99 / 100] / .seconds(1))
    return #"{"sent":\#(waits.count),"asked":\#(asked),"seconds":\#(seconds),"p50":\#(p50),"p99":\#(p99)}"#
  }

  /// Queries until its task is cancelled, and gives how often.
  static func ask(_ book: Book) async throws -> Int {
    var count = 0
    while !Task.isCancelled {
      _ = try book.query(LeaderboardQuery(board: .health), as: .user("user-0"))
      count += 1
      await Task.yield()
    }
    return count
  }

  /// How long each send took.
  static func send(_ lines: ArraySlice<Line>, to book: Book, tasks: Int) async throws -> [Duration] {
    let next = Atomic(lines.startIndex)
    @Sendable func work() async throws -> [Duration] {
      var waits: [Duration] = []
      while case let index = next.add(1, ordering: .relaxed).oldValue, index < lines.endIndex {
        let started = ContinuousClock.now
        guard try await lines[index].send(book) else {
          throw Failure(description: "line \(index + 1) was a duplicate")
        }
        waits.append(started.duration(to: .now))
      }
      return waits
    }
    return try await withThrowingTaskGroup { group in
      for _ in 0..<min(tasks, lines.count) { group.addTask(operation: work) }
      return try await group.reduce(into: [], +=)
    }
  }
}
