import Foundation
import Tallybook

extension Verb {
  static let run = Verb(
    name: "run", usage: "FILE|-", operands: 1...1,
    summary: "Run JSON lines of commands and queries, and print a result line for each once it is durable.",
    options: [
      Option("batch", "N", "How many commands may share a commit. By default 1000."),
      Option(
        "id-prefix", "P",
        "Give lines without an id one made of P and their number, so that a file can be run again."),
      Option("dry-run", "Answer everything, and keep nothing."),
      .asOf,
    ]
  ) { call, workspace in
    let prefix = try call.value("id-prefix")
    guard prefix.map({ ($0 + "1234567890").isID }) != false else {
      throw UsageError("Option --id-prefix takes up to 54 of A-Z a-z 0-9 . _ : -")
    }
    let groupSize = try call.integer("batch", in: 1...1_000_000) ?? 1000
    // The store is handed several groups at once, so that it can decide one while it flushes another.
    let batches = LineBatches(
      catalog: workspace.catalog, commandLimit: groupSize * max(1, min(16, 6000 / groupSize)),
      idPrefix: prefix)
    let reader = try LineReader(call.operands[0])
    let store = try workspace.readyStore()
    let past = try workspace.past(for: call)
    func run(_ perform: ([Request], Bool) -> [Reply]) throws -> ExitStatus {
      try pipeline(reader, batches, to: workspace.output, perform: perform)
    }
    do {
      if call.has("dry-run") {
        return try store.dryRun(from: past) { draft in try run { requests, _ in draft(requests) } }
      }
      return try run { past?.perform($0) ?? store.perform($0, groupSize: groupSize, expectingMore: $1) }
    } catch is ClosedPipe {
      return .cutShort
    }
  }

  /// Parses on one thread and prints on another, so that this one does nothing but write.
  private static func pipeline(
    _ reader: LineReader, _ batches: LineBatches, to output: Output,
    perform: ([Request], _ expectingMore: Bool) -> [Reply]
  ) throws -> ExitStatus {
    let parsed = Conveyor<LineBatch>(capacity: 2)
    let answered = Conveyor<(LineBatch, [Reply])>(capacity: 2)
    let printed = Conveyor<Never>(capacity: 1)
    // Each of the two has one thread to itself until `printed` ends.
    nonisolated(unsafe) let (reader, output) = (reader, output)
    Thread.detachNewThread { parsed.end(Result { try batches.read(reader, deliver: parsed.send) }) }
    Thread.detachNewThread {
      do {
        while let (batch, replies) = try answered.receive() {
          for (number, reply) in zip(batch.numbers, replies) {
            try output.line(reply, to: number)
          }
          try output.flush()
        }
        printed.end()
      } catch {
        parsed.abort(error)
        answered.abort(error)
        printed.end(.failure(error))
      }
    }

    var status = ExitStatus.done
    let reading = Result {
      while let batch = try parsed.receive() {
        let replies = batch.requests.replies { perform($0, parsed.hasWaiting) }
        for case .failure(let refusal) in replies where status != .storeFailed {
          status = ExitStatus(refusal)
        }
        answered.send((batch, replies))
      }
    }
    answered.end()
    _ = try printed.receive()
    try reading.get()
    return status
  }
}
