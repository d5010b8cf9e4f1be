import Dispatch
import Synchronization
import Tallybook

/// Repeats some queries on another thread while a batch of commands is committed.
///
/// The same queries also go into the batch after each command, which gives the right answers for every position.
final class ConcurrentReader: Sendable {
  private struct Read {
    /// The last position that was acknowledged before the read began.
    let acknowledged: Int
    let position: Int
    let answers: [String]
    /// The end of the log just after the read.
    let durable: Int
  }

  private let store: Store
  private let queries: [Request]
  private let fault: PlantedFault
  private let acknowledged: Atomic<Int>
  private let isCommitting = Atomic(true)
  private let reads = Mutex<[Result<Read, any Error>]>([])
  private let rightAnswers = Mutex<[Int: [String]]>([:])

  init(of store: Store, at position: Int, asking lines: [JSON], fault: PlantedFault) {
    self.store = store
    self.fault = fault
    queries = lines.compactMap { try? Request(line: $0, from: .operator, catalog: store.catalog) }
    acknowledged = Atomic(position)
  }

  /// Runs commands through `writer`, which may be another opening of the reader's store.
  func perform(_ commands: [Request], in writer: Store, groupLimit: Int) -> [Reply] {
    noteRightAnswers(writer.perform(queries))
    read()
    let thread = DispatchQueue(label: "simulation.reader")
    thread.async { [self] in while isCommitting.load(ordering: .relaxed) { read() } }
    defer {
      isCommitting.store(false, ordering: .relaxed)
      thread.sync(execute: read)
    }

    let stream = writer.stream(groupLimit: groupLimit)
    return commands.map { stream.submit([$0] + queries) }.map { ticket in
      let replies = ticket.wait()
      if case .success(let outcome) = replies[0], !outcome.isDuplicate {
        acknowledged.store(outcome.position, ordering: .sequentiallyConsistent)
      }
      noteRightAnswers(replies.dropFirst())
      return replies[0]
    }
  }

  /// Throws unless each read saw the end of a durable command, missed no acknowledged one, and answered as of there.
  /// Returns how many reads fell between two commands of the batch.
  func check() throws -> Int {
    let rightAnswers = rightAnswers.withLock { $0 }
    let reads = try reads.withLock { $0 }.map { try $0.get() }
    var previous = 0
    for read in reads {
      let least = max(previous, read.acknowledged)
      try ensure(read.position >= least, "A read saw position \(read.position) after \(least)")
      try ensure(read.position <= read.durable, "A read saw position \(read.position) before it was durable")
      guard let wanted = rightAnswers[read.position] else {
        throw BrokenPromise("A read saw position \(read.position), where no command ends")
      }
      for (found, wanted) in zip(fault == .staleAnswers ? reads[0].answers : read.answers, wanted) {
        try ensure(found, is: wanted, "a concurrent read at position \(read.position)")
      }
      previous = read.position
    }
    return reads.count { $0.position != reads.first?.position && $0.position != reads.last?.position }
  }

  private func read() {
    let acknowledged = acknowledged.load(ordering: .sequentiallyConsistent)
    let read = Result {
      let (position, replies) = try store.queries.read { ($0.position, queries.map($0.answer)) }
      let durable = try store.position
      return Read(
        acknowledged: acknowledged, position: position, answers: replies.map(\.text), durable: durable)
    }
    reads.withLock { $0.append(read) }
  }

  private func noteRightAnswers(_ replies: some Sequence<Reply>) {
    rightAnswers.withLock { $0[acknowledged.load(ordering: .relaxed)] = replies.map(\.text) }
  }
}

extension Reply {
  fileprivate var text: String { String(decoding: ByteWriter.collect { write(to: &$0) }, as: UTF8.self) }
}
