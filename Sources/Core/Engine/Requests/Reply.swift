/// The outcome of a request that was not refused.
package struct Outcome: Sendable {
  /// The position of the command's last event, or the position that the query saw.
  package let position: Int
  package let isDuplicate: Bool
  /// How many events the command emitted; none for a query, a duplicate, or a command that changed nothing.
  package let events: Int
  package let result: (any SchemaValue)?
  /// For commands that were sent together, the outcome of each.
  var parts: [Outcome] = []

  package func resultJSON() throws -> JSON { try result?.json() ?? .object([]) }
}

package typealias Reply = Result<Outcome, Refusal>

extension Refusal {
  /// Converts any error to the refusal that the caller gets.
  package init(_ error: any Error) {
    switch error {
    case let refusal as Refusal: self = refusal
    case let failure as StoreError:
      self.init(.unavailable, reason: "store_\(failure.kind)", message: failure.description)
    case let failure as FoldFailure:
      self =
        failure.cause as? Refusal
        ?? Refusal(.unavailable, reason: "fold_failed", message: failure.description)
    case let fault as Malformed:
      self.init(
        .unavailable, reason: "views_damaged", message: "A view cannot be read, for \(fault). Rebuild it.")
    default: self.init(.unavailable, reason: "failed", message: "\(error)")
    }
  }
}

extension [Result<Request, Refusal>] {
  /// The requests that were parsed successfully.
  package var accepted: [Request] { compactMap { try? $0.get() } }

  /// One reply per element: the next of `replies` for an accepted request, or else the element's own refusal.
  package func merging(_ replies: [Reply]) -> [Reply] {
    guard replies.count < count else { return replies }
    var rest = replies[...]
    return map { $0.flatMap { _ in rest.removeFirst() } }
  }

  package func replies(from perform: ([Request]) -> [Reply]) -> [Reply] { merging(perform(accepted)) }
}

extension Result<Outcome, Refusal> {
  /// Writes the result line. A refusal names the `line` of the input, if there is one.
  package func write(line: Int? = nil, showsPosition: Bool = true, to output: inout ByteWriter) {
    let start = output.count
    do {
      let outcome = try get()
      output.append(literal: #"{"ok":true"#)
      if showsPosition {
        output.append(literal: #","position":"#)
        output.writeJSON(outcome.position)
      }
      output.append(literal: outcome.isDuplicate ? #","duplicate":true,"result":"# : #","result":"#)
      try outcome.result?.write(json: &output) ?? output.append(literal: "{}")
      output.append(UInt8(ascii: "}"))
    } catch {
      let refusal = Refusal(error)
      let error: JSON = [
        "code": .string(refusal.code.rawValue), "reason": .string(refusal.reason),
        "message": .string(refusal.message),
      ]
      output.truncate(to: start)
      JSON(present: ["ok": false, "line": line.map(JSON.init(_:)), "error": error]).write(to: &output)
    }
  }

  /// The result line as a tree.
  package func json(line: Int? = nil) -> JSON {
    (try? ByteWriter.collect { write(line: line, to: &$0) }.withUnsafeBytes { try JSON(parsing: $0) })
      ?? .null
  }
}
