import TallybookLog

/// The log's length and root at some moment. Keep a checkpoint elsewhere, to prove later that the log has
/// only grown.
///
/// Its JSON is what `tally audit checkpoint` prints.
public struct Checkpoint: Equatable, Sendable {
  /// The position of the last event.
  public let position: Int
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

extension Checkpoint: Codable {
  private enum CodingKeys: CodingKey { case store, position, root, path }

  /// Decodes a saved checkpoint.
  public init(from decoder: any Decoder) throws {
    let fields = try decoder.container(keyedBy: CodingKeys.self)
    let position = try fields.decode(Int.self, forKey: .position)
    guard position >= 0, !fields.contains(.path),
      let root = Digest(hex: try fields.decode(String.self, forKey: .root))
    else {
      throw DecodingError.dataCorrupted(
        .init(codingPath: decoder.codingPath, debugDescription: "It is no checkpoint."))
    }
    self.init(
      position: position, root: root, storeID: try fields.decodeIfPresent(String.self, forKey: .store))
  }

  /// Writes the store's id, the position and the root.
  public func encode(to encoder: any Encoder) throws {
    var fields = encoder.container(keyedBy: CodingKeys.self)
    try fields.encodeIfPresent(storeID, forKey: .store)
    try fields.encode(position, forKey: .position)
    try fields.encode(root.description, forKey: .root)
  }
}

/// Shows that an event is in a log, to somebody who has only a checkpoint of it.
///
/// Its JSON is what `tally audit prove` prints. Hashes and bytes are in hexadecimal.
public struct InclusionProof: Codable, Equatable, Sendable {
  /// The store's id.
  public let store: String
  /// The event's position.
  public let position: Int
  /// The checkpoint's position.
  public let size: Int
  /// The checkpoint's root.
  public let root: String
  /// The event's record, in which personal fields are sealed.
  public let record: String
  /// The hashes that lead from the record to the root, lowest first.
  public let path: [String]

  package var json: JSON {
    [
      "store": .string(store), "position": JSON(position), "size": JSON(size), "root": .string(root),
      "record": .string(record), "path": .array(path.map(JSON.string)),
    ]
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

  /// Throws unless the log equals or extends the checkpoint's log.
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

  /// A proof that an event is in a checkpoint's log. The proof can be checked without the store.
  package func proof(of position: Int, in checkpoint: Checkpoint) throws -> InclusionProof {
    try checkExtends(checkpoint)
    guard position >= 1, position <= checkpoint.position else {
      throw Refusal.notFound(
        "unknown_position", "There is no position \(position): the log ends at \(checkpoint.position).")
    }
    return try log.read { log in
      try log.verify(position...position)
      return InclusionProof(
        store: self.log.storeID, position: position, size: checkpoint.position,
        root: checkpoint.root.description,
        record: String(hex: try log.bytes(at: position)),
        path: try log.inclusionPath(of: position, size: checkpoint.position).map(\.description))
    }
  }
}
