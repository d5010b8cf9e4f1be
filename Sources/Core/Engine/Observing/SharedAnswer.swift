import TallybookLog

/// A query's answer at one position, which any number of callers may hold.
package final class SharedAnswer: Sendable {
  package let outcome: Outcome
  private let rendered = Locked<[UInt8]?>(nil)
  private let digested = Locked<Digest?>(nil)

  init(_ result: some SchemaValue, at position: Int) {
    outcome = Outcome(position: position, isDuplicate: false, events: 0, result: result)
  }

  /// The result line as it goes over HTTP, which is rendered once.
  package var line: [UInt8] {
    rendered.withLock { rendered in
      let line =
        rendered
        ?? ByteWriter.collect {
          $0.padsTimes = true
          Reply.success(outcome).write(to: &$0)
        }
      rendered = line
      return line
    }
  }

  /// A hash of the result alone, so that answers at different positions can be compared.
  package var digest: Digest {
    digested.withLock { digested in
      let digest = digested ?? Digest(of: outcome.result?.cbor ?? [])
      digested = digest
      return digest
    }
  }
}
