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
        "Give each line without an id the id P plus its line number, so that rerunning a file is safe."),
      Option("dry-run", "Print the results, but save nothing."),
      .asOf,
    ]
  ) { call, workspace in
    let prefix = try call.value("id-prefix")
    guard prefix.map({ ($0 + "1234567890").isID }) != false else {
      throw UsageError("Option --id-prefix takes up to 54 of A-Z a-z 0-9 . _ : | -")
    }
    let groupSize = try call.integer("batch", in: 1...1_000_000) ?? 1000
    let batches = LineBatches(
      catalog: workspace.catalog, commandLimit: groupSize * max(1, min(16, 1000 / groupSize)),
      idPrefix: prefix)
    let reader = try LineReader(call.operands[0])
    let store = try workspace.readyStore()
    let past = try workspace.past(for: call)
    func run(_ submit: ([Request]) -> Replies) throws -> ExitStatus {
      try pipeline(reader, batches, to: workspace.output, submit: submit)
    }
    func run(answering perform: Perform) throws -> ExitStatus {
      try run { requests in { [replies = perform(requests)] in replies } }
    }
    do {
      if call.has("dry-run") { return try store.dryRun(from: past, run(answering:)) }
      if let past { return try run(answering: past.perform) }
      let stream = store.stream(groupLimit: groupSize)
      return try run { requests in { [ticket = stream.submit(requests)] in ticket.wait() } }
    } catch is ClosedPipe {
      return .cutShort
    }
  }

  /// Waits for the replies to some requests.
  private typealias Replies = @Sendable () -> [Reply]

  /// One thread parses, this one submits, and a third prints the replies as they become durable.
  private static func pipeline(
    _ reader: LineReader, _ batches: LineBatches, to output: Output, submit: ([Request]) -> Replies
  ) throws -> ExitStatus {
    let parsed = Channel<LineBatch>(capacity: 1)
    let submitted = Channel<(LineBatch, Replies)>(capacity: 2)
    let printed = Channel<ExitStatus>(capacity: 1)
    // Until `printed` ends, only the parsing thread uses `reader`, and only the printing thread uses `output`.
    nonisolated(unsafe) let (reader, output) = (reader, output)
    Thread.detachNewThread { parsed.end(Result { try batches.read(reader, deliver: parsed.send) }) }
    Thread.detachNewThread {
      do { printed.send(try print(submitted, to: output)) } catch {
        parsed.abort(error)
        submitted.abort(error)
        printed.end(.failure(error))
      }
    }

    let reading = Result {
      while let batch = try parsed.receive() { submitted.send((batch, submit(batch.requests.accepted))) }
    }
    submitted.end()
    let status = try printed.receive()
    try reading.get()
    return status ?? .done
  }

  private static func print(_ submitted: Channel<(LineBatch, Replies)>, to output: Output) throws
    -> ExitStatus
  {
    var status = ExitStatus.done
    while let (batch, replies) = try submitted.receive() {
      for (number, reply) in zip(batch.numbers, batch.requests.merging(replies())) {
        if case .failure(let refusal) = reply, status != .storeFailed { status = ExitStatus(refusal) }
        try output.line(reply, to: number)
      }
      try output.flush()
    }
    return status
  }
}
