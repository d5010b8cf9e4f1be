import TallybookCoding

/// A branch or a leaf of one of LMDB's B-trees, whose nodes are known to lie within it. Its bytes are borrowed.
struct TreePage {
  struct Node {
    enum Content {
      case child(page: Int)
      case value(Bytes)
      /// A value that has pages of its own.
      case overflow(page: Int, size: Int)
      case table(MetaPage.Tree)
    }

    let key: Bytes
    let content: Content
  }

  /// What a page says that it is.
  enum Kind: Int {
    case branch = 1
    case leaf = 2
    case overflow = 4
  }

  static let headerSize = 16

  private(set) var nodes: [Node] = []

  static func isPage(_ bytes: Bytes, number: Int, of kind: Kind) -> Bool {
    bytes.count >= headerSize && bytes.integer(Int64.self, at: 0) == number
      && bytes.integer(UInt16.self, at: 10) == kind.rawValue
  }

  /// Nil unless the page is sound.
  init?(_ bytes: Bytes, number: Int, of kind: Kind) {
    guard Self.isSound(bytes, number: number, of: kind, visiting: { nodes.append($0) }) else { return nil }
  }

  /// Whether the bytes are that page, and its nodes fill its end exactly, as LMDB packs them.
  static func isSound(_ bytes: Bytes, number: Int, of kind: Kind, visiting visit: (Node) -> Void = { _ in })
    -> Bool
  {
    guard isPage(bytes, number: number, of: kind) else { return false }
    let (offsetsEnd, nodesStart) = (bytes.integer(UInt16.self, at: 12), bytes.integer(UInt16.self, at: 14))
    guard offsetsEnd > headerSize, offsetsEnd.isMultiple(of: 2), offsetsEnd <= nodesStart,
      nodesStart <= bytes.count
    else { return false }

    var filled = 0
    for place in stride(from: headerSize, to: offsetsEnd, by: 2) {
      let start = bytes.integer(UInt16.self, at: place)
      guard (nodesStart..<bytes.count).contains(start), start.isMultiple(of: 2),
        case var reader = ByteReader(bytes, at: start), let node = try? node(&reader, in: kind)
      else { return false }
      visit(node)
      filled += (reader.offset - start + 1) & ~1
    }
    return filled == bytes.count - nodesStart
  }

  private static func node(_ reader: inout ByteReader, in kind: Kind) throws -> Node? {
    let header = try reader.take(8)
    let (number, flags) = (header.integer(UInt32.self, at: 0), header.integer(UInt16.self, at: 4))
    let key = try reader.take(header.integer(UInt16.self, at: 6))
    guard kind == .leaf else { return Node(key: key, content: .child(page: flags << 32 | number)) }
    switch flags {
    case 0: return Node(key: key, content: .value(try reader.take(number)))
    case 1:
      return Node(
        key: key, content: .overflow(page: try reader.take(8).integer(Int64.self, at: 0), size: number))
    case 2 where number == MetaPage.Tree.size:
      return Node(key: key, content: .table(MetaPage.Tree(try reader.take(number), at: 0)))
    default: return nil
    }
  }
}
