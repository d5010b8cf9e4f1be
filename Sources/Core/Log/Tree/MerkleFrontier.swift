import TallybookCoding

extension Digest {
  /// The hash of a leaf, as in RFC 9162.
  package static func leaf(_ record: Bytes) -> Digest { Digest(tag: 0, record) }

  /// The hash of an inner node, as in RFC 9162.
  package static func node(_ left: Digest, _ right: Digest) -> Digest {
    left.withBytes { left in right.withBytes { Digest(tag: 1, left, $0) } }
  }
}

/// The right edge of a Merkle tree, which is enough to add a leaf and to compute the root.
package struct MerkleFrontier: Equatable, Sendable {
  package private(set) var size = 0
  /// The roots of the perfect subtrees, the largest first: one for each bit of `size`.
  package private(set) var peaks: [Digest] = []

  package init() {}

  package init(size: Int, peaks: [Digest]) throws {
    guard size >= 0, peaks.count == size.nonzeroBitCount else {
      throw Malformed("its tree has the wrong shape")
    }
    self.size = size
    self.peaks = peaks
  }

  package var root: Digest {
    guard let last = peaks.last else { return Digest(of: []) }
    return peaks.dropLast().reversed().reduce(last) { .node($1, $0) }
  }

  /// Adds a leaf, and reports each perfect subtree that it completes, with its height.
  package mutating func append(
    _ leaf: Digest, completed: (_ height: Int, Digest) throws -> Void = { _, _ in }
  ) rethrows {
    size += 1
    var hash = leaf
    for height in 0..<size.trailingZeroBitCount {
      hash = .node(peaks.removeLast(), hash)
      try completed(height + 1, hash)
    }
    peaks.append(hash)
  }
}
