import TallybookLog

/// A store's log, with the keys and the catalog that are needed to read its events.
package struct EventLog: Sendable {
  package let log: Log
  package let keys: KeyFile
  package let catalog: Catalog
  let shapeCheck = ShapeCheck()

  package var storeID: String { log.storeID }

  package var head: LogHead {
    get throws { try log.read { try $0.head } }
  }

  /// The events after a position, all in memory.
  package func recorded(after position: Int) throws -> [RecordedEvent] {
    try log.read { log in
      let reader = EventReader(catalog: catalog, keys: KeyRing(keys))
      return try stride(from: position + 1, through: log.head.position, by: 1).map {
        try reader.recorded(log.record(.event($0)), in: log)
      }
    }
  }

  /// Throws if the log holds events that this build would skip in a fold, or misread.
  package func checkKnowsEveryEvent() throws {
    try checkShapes()
    for (type, version) in try log.read({ try $0.types })
    where catalog.event(named: type, version: version) == nil {
      throw StoreError.unknownEvent(type, version: version)
    }
  }

  /// Throws unless `mark` is on this log's history. `path` names the views or snapshot that the mark comes from.
  package func checkHolds(_ mark: LogMark, of path: String) throws {
    try log.read { log in
      let head = try log.head
      guard mark.position <= head.position, mark.receipts <= head.mark.receipts,
        try log.root(at: mark.position) == mark.root
      else { throw StoreError.divergence(of: path, at: mark.position, logAt: head.position) }
    }
  }
}

extension StoreError {
  static func divergence(of path: String, at position: Int, logAt end: Int) -> StoreError {
    StoreError(
      .damaged,
      "\(path), at position \(position), comes from a history that the log, at \(end), does not hold. "
        + "If the log was cut short or damaged, restore a backup. If it is as it should be, delete \(path).")
  }
}

extension LogMark {
  /// How many records there are, with and without events. Unlike the position, it grows with every commit.
  var length: Int { position + receipts }
}
