import TallybookCoding

/// A point in one history. A position alone would not do: a restore can put other events there.
package struct LogMark: Equatable, Sendable {
  package var position = 0
  package var root = MerkleFrontier().root
  /// How many commands without events have left a receipt.
  package var receipts = 0

  package init() {}

  package init(position: Int, root: Digest, receipts: Int) {
    self.position = position
    self.root = root
    self.receipts = receipts
  }
}

extension LogMark: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    position = try fields.required(1)
    root = try fields.required(2)
    receipts = try fields.required(3)
  }

  package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, root, in: &writer)
    fields.put(3, receipts, in: &writer)
    fields.finish(in: &writer)
  }
}

/// The end of the log, with the state that is needed to append to it.
package struct LogHead: Equatable, Sendable {
  package internal(set) var mark = LogMark()
  package internal(set) var frontier = MerkleFrontier()
  /// A hash chain over the receipts of commands without events, since those receipts are not leaves of the
  /// tree.
  package internal(set) var receiptChain = Digest(of: [])
  /// The latest time at which any record was written.
  package internal(set) var recordedAt = Timestamp(milliseconds: 0)
  /// The first event that was recorded at an earlier time than the previous event, because a clock was set
  /// back.
  package internal(set) var firstSetback: Int?

  package init() {}

  /// A head for a batch that will never be appended.
  package init(pretending mark: LogMark) { self.mark = mark }

  package var position: Int { mark.position }
}

extension LogHead: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    mark = try fields.required(1)
    frontier = try MerkleFrontier(size: mark.position, peaks: fields.required(2))
    receiptChain = try fields.required(3)
    recordedAt = try fields.required(4)
    firstSetback = try fields.optional(5)
  }

  package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, mark, in: &writer)
    fields.put(2, frontier.peaks, in: &writer)
    fields.put(3, receiptChain, in: &writer)
    fields.put(4, recordedAt, in: &writer)
    if let firstSetback { fields.put(5, firstSetback, in: &writer) }
    fields.finish(in: &writer)
  }
}
