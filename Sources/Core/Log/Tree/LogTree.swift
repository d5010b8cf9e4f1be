import TallybookStorage

/// The Merkle tree over the log's events, in the shape of RFC 9162.
extension LogState {
  /// The tree's right edge when the log ended at `position`.
  package func frontier(at position: Int) throws -> MerkleFrontier {
    var peaks: [Digest] = []
    var start = 0
    while start < position {
      let end = start + Self.largestPowerOfTwo(upTo: position - start)
      peaks.append(try hash(of: start..<end))
      start = end
    }
    return try MerkleFrontier(size: position, peaks: peaks)
  }

  /// The hashes that lead from the event at `position` to the root of the first `size`, lowest first.
  package func inclusionPath(of position: Int, size: Int) throws -> [Digest] {
    var path: [Digest] = []
    var leaves = 0..<size
    while leaves.count > 1 {
      let (left, right) = Self.halves(of: leaves)
      let isLeft = left.contains(position - 1)
      path.append(try hash(of: isLeft ? right : left))
      leaves = isLeft ? left : right
    }
    return path.reversed()
  }

  /// Visits the events after `frontier` and adds them to the frontier, up to `last` or until `visit` returns
  /// false. Each event is checked against its checksum and the tree. If the head is reached, the root is
  /// checked too.
  package func verify(
    after frontier: inout MerkleFrontier, through last: Int, onAllCores: Bool = false,
    _ visit: (LogRecord) throws -> Bool
  ) throws {
    try scan(from: frontier.size + 1, through: last, onAllCores: onAllCores) { record, leaf in
      try frontier.append(leaf) { height, hash in
        guard height >= Self.lowestStoredHeight, (try? tree[Pair(record.position, height)]) != hash else {
          return
        }
        let span = "positions \(record.position - 1 << height + 1) to \(record.position)"
        throw damage(at: span, "the records do not have the hash that the tree keeps for them")
      }
      return try visit(record)
    }
    let head = try head
    if frontier.size == head.position, frontier != head.frontier || frontier.root != head.mark.root {
      let first = ((max(head.position, 1) - 1) & -1 << Self.lowestStoredHeight) + 1
      throw damage(at: "positions \(first) to \(head.position)", "the records do not lead to the log's root")
    }
  }

  /// Verifies a range of events against the tree, and then visits them. The tree stores no hash for fewer
  /// than 16 events, so neighbouring events are verified too.
  package func verify(_ positions: ClosedRange<Int>, _ visit: (LogRecord) throws -> Void = { _ in }) throws {
    let block = 1 << Self.lowestStoredHeight
    var frontier = try frontier(at: max(0, positions.lowerBound - 1) / block * block)
    var records: [LogRecord] = []
    try verify(
      after: &frontier, through: min((positions.upperBound + block - 1) / block * block, head.position)
    ) { record in
      if record.position % block == 1 {
        try records.forEach(visit)
        records = []
      }
      if positions.contains(record.position) { records.append(record) }
      return true
    }
    try records.forEach(visit)
  }

  /// The root that the log had at `position`, checked against the tree.
  package func root(at position: Int) throws -> Digest {
    try verify(position...position)
    return try frontier(at: position).root
  }

  /// The root of the leaves with these indices, which count from 0.
  private func hash(of leaves: Range<Int>) throws -> Digest {
    if leaves.count == 1 { return try leaf(.event(leaves.upperBound)) }
    let height = leaves.count.trailingZeroBitCount
    guard leaves.count.nonzeroBitCount == 1, height >= Self.lowestStoredHeight else {
      let (left, right) = Self.halves(of: leaves)
      return try .node(hash(of: left), hash(of: right))
    }
    guard let hash = try? tree[Pair(leaves.upperBound, height)] else {
      throw damage(at: "positions \(leaves.lowerBound + 1) to \(leaves.upperBound)", "their hash is missing")
    }
    return hash
  }

  private static func halves(of leaves: Range<Int>) -> (Range<Int>, Range<Int>) {
    let middle = leaves.lowerBound + largestPowerOfTwo(upTo: leaves.count - 1)
    return (leaves.lowerBound..<middle, middle..<leaves.upperBound)
  }

  private static func largestPowerOfTwo(upTo count: Int) -> Int { 1 << (63 - count.leadingZeroBitCount) }
}
