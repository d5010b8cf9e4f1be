import TallybookLog

/// The log's length and root at some moment. Kept elsewhere, it shows later that the log has only grown.
package struct Checkpoint {
  package let position: Int
  let root: Digest
  let storeID: String?

  package var json: JSON {
    JSON(present: [
      "store": storeID.map(JSON.string), "position": JSON(position), "root": .string(root.description),
    ])
  }
}

extension Checkpoint {
  package init?(_ json: JSON) {
    guard json["path"] == nil, let position = json["position"]?.integer, position >= 0,
      let root = json["root"]?.string.flatMap(Digest.init(hex:))
    else { return nil }
    self.init(position: position, root: root, storeID: json["store"]?.string)
  }
}

extension Auditor {
  package func checkpoint() throws -> Checkpoint {
    let mark = try log.read { log in
      let mark = try log.head.mark
      try log.verify(mark.position...mark.position)
      return mark
    }
    return Checkpoint(position: mark.position, root: mark.root, storeID: log.storeID)
  }

  /// Throws unless the log is the checkpoint's, or goes on from it.
  func checkExtends(_ checkpoint: Checkpoint) throws {
    guard checkpoint.storeID ?? log.storeID == log.storeID else {
      throw StoreError(
        .damaged,
        "The checkpoint is of store \(checkpoint.storeID?.quoted ?? ""), and this is '\(log.storeID)'.")
    }
    try log.read { log in
      let end = try log.head.position
      guard checkpoint.position <= end else {
        throw log.damage(
          at: "position \(end + 1)", "it ends at \(end), before the checkpoint at \(checkpoint.position)")
      }
      guard try log.root(at: checkpoint.position) == checkpoint.root else {
        throw log.damage(
          at: "or before position \(checkpoint.position)", "its root there is not the checkpoint's")
      }
    }
  }

  /// A proof that an event is in the log of a checkpoint, which can be checked without the store.
  package func proof(of position: Int, in checkpoint: Checkpoint) throws -> JSON {
    try checkExtends(checkpoint)
    guard position >= 1, position <= checkpoint.position else {
      throw Refusal.notFound(
        "unknown_position", "There is no position \(position): the log ends at \(checkpoint.position).")
    }
    return try log.read { log in
      try log.verify(position...position)
      return [
        "store": .string(self.log.storeID), "position": JSON(position), "size": JSON(checkpoint.position),
        "root": .string(checkpoint.root.description),
        "record": .string(String(hex: try log.bytes(at: position))),
        "path": .array(
          try log.inclusionPath(of: position, size: checkpoint.position).map { .string($0.description) }),
      ]
    }
  }
}
