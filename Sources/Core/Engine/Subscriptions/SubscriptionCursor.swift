import TallybookLog

/// A subscription's position in one history, and the failure that blocks it, if any.
package struct SubscriptionCursor: Equatable {
  /// An event on which the handler has failed.
  struct Failure: Equatable {
    let position: Int
    let attempts: Int
    let since: Timestamp
    /// The error's type alone, since its text may quote personal data.
    let error: String
  }

  var position = 0
  var root = LogMark().root
  var failure: Failure?

  func agrees(with log: LogState) throws -> Bool {
    try position <= log.head.position && log.frontier(at: position).root == root
  }
}

extension SubscriptionCursor: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    try self.init(position: fields.required(1), root: fields.required(2), failure: fields.optional(3))
    guard position >= 0 else { throw Malformed("a position is negative") }
  }

  package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, root, in: &writer)
    fields.put(3, failure, in: &writer)
    fields.finish(in: &writer)
  }
}

extension SubscriptionCursor.Failure: CBORCoded {
  init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    try self.init(
      position: fields.required(1), attempts: fields.required(2), since: fields.required(3),
      error: fields.required(4))
  }

  func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, attempts, in: &writer)
    fields.put(3, since, in: &writer)
    fields.put(4, error, in: &writer)
    fields.finish(in: &writer)
  }
}

extension SubscriptionCursor.Failure {
  var json: JSON {
    [
      "position": JSON(position), "attempts": JSON(attempts), "since": .string(since.description),
      "error": .string(error),
    ]
  }
}
