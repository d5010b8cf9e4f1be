import TallybookCoding

/// Checks the structure of one commit's pages, which LMDB itself trusts: following a damaged page can end the
/// process, and a damaged list of free pages makes a later commit overwrite rows.
///
/// It reads the file and not the map, and throws `Malformed`. A read transaction must keep the pages from changing.
final class PageAudit {
  /// The pages of a table to check.
  enum Extent {
    case whole
    /// The last leaf and the branches above it, which an append changes.
    case end
  }

  private typealias Visit = (TreePage.Node) throws -> Void

  /// The flag of a tree whose keys are numbers, as those of the free list are.
  private static let integerKeys = 8
  private static let depthLimit = 32

  private let file: File
  private let meta: MetaPage
  /// The pages that have been met, a bit each, by the number of their word.
  private var met: [Int: UInt64] = [:]

  init(_ file: File, at meta: MetaPage) {
    self.file = file
    self.meta = meta
  }

  /// Checks the list of tables, and those that `isWanted` chooses by name.
  func checkTables(_ extent: Extent = .whole, where isWanted: (String) -> Bool) throws {
    try walk(meta.catalog) { entry in
      guard case .table(let tree) = entry.content else { throw Malformed("its list of tables holds a row") }
      guard isWanted(String(decoding: entry.key, as: UTF8.self)) else { return }
      try walk(tree, extent) { row in
        if case .table = row.content { throw Malformed("a row is marked as a table") }
      }
    }
  }

  /// Checks that no free page is listed twice or is one that has been met, and gives how many lie past the
  /// file's end.
  @discardableResult
  func checkFreePages() throws -> Int {
    let end = try file.size / meta.pageSize
    var unwritten = 0
    func check(_ list: Bytes) throws {
      guard list.count >= 8, case let count = list.integer(Int64.self, at: 0),
        (0..<list.count / 8).contains(count)
      else { throw Malformed("a list of free pages has the wrong length") }
      for index in 0..<count {
        let page = list.integer(Int64.self, at: 8 + 8 * index)
        try meet(page)
        if page >= end { unwritten += 1 }
      }
    }
    try walk(meta.free, flags: Self.integerKeys) { entry in
      switch entry.content {
      case .value(let list): try check(list)
      case .overflow(let page, let size):
        try file.read(upTo: size, at: page * meta.pageSize + TreePage.headerSize).withUnsafeBytes(check)
      case .child, .table: throw Malformed("its list of free pages holds a table")
      }
    }
    return unwritten
  }

  private func walk(_ tree: MetaPage.Tree, _ extent: Extent = .whole, flags: Int = 0, _ visit: Visit) throws {
    guard tree.flags == flags, tree.depth <= Self.depthLimit, (tree.depth == 0) == (tree.root == -1) else {
      throw Malformed("the record of a table is unsound")
    }
    guard tree.depth > 0 else { return }
    try walk(tree.root, height: tree.depth, from: nil, before: nil, isNumeric: flags != 0, extent, visit)
  }

  private func walk(
    _ number: Int, height: Int, from lower: Bytes?, before upper: Bytes?, isNumeric: Bool, _ extent: Extent,
    _ visit: Visit
  ) throws {
    func precedes(_ first: Bytes?, _ second: Bytes?, orEquals: Bool = false) -> Bool {
      guard let first, let second else { return true }
      guard isNumeric else { return compare(first, second) < (orEquals ? 1 : 0) }
      guard first.count == 8, second.count == 8 else { return false }
      let (left, right) = (first.integer(Int64.self, at: 0), second.integer(Int64.self, at: 0))
      return left < right || orEquals && left == right
    }
    try meet(number)
    try read(number).withUnsafeBytes { bytes in
      guard let nodes = TreePage(bytes, number: number, of: height > 1 ? .branch : .leaf)?.nodes else {
        throw Malformed("page \(number) is unsound")
      }
      for (index, node) in nodes.enumerated() {
        // A branch's first key is never compared.
        let key = height > 1 && index == 0 ? lower : node.key
        let next = index + 1 < nodes.count ? nodes[index + 1].key : upper
        guard precedes(key, next), index > 0 || precedes(lower, key, orEquals: true) else {
          throw Malformed("the keys of page \(number) are out of order")
        }
        if case .child(let child) = node.content {
          guard extent == .whole || index == nodes.count - 1 else { continue }
          try walk(child, height: height - 1, from: key, before: next, isNumeric: isNumeric, extent, visit)
        } else {
          if case .overflow(let page, let size) = node.content { try checkOverflow(at: page, holding: size) }
          try visit(node)
        }
      }
    }
  }

  private func checkOverflow(at first: Int, holding size: Int) throws {
    try meet(first)
    let count = try read(first).withUnsafeBytes {
      TreePage.isPage($0, number: first, of: .overflow) ? $0.integer(UInt32.self, at: 12) : 0
    }
    guard count * meta.pageSize >= TreePage.headerSize + size else {
      throw Malformed("page \(first) is unsound")
    }
    for page in first + 1..<first + count { try meet(page) }
    if count > 1 { _ = try read(first + count - 1) }
  }

  private func meet(_ page: Int) throws {
    guard page >= 2, page <= meta.lastPage else {
      throw Malformed("it names a page \(page) that it does not have")
    }
    let bit = UInt64(1) << (page % 64)
    guard met[page / 64, default: 0] & bit == 0 else { throw Malformed("page \(page) is used twice") }
    met[page / 64, default: 0] |= bit
  }

  private func read(_ page: Int) throws -> [UInt8] {
    let bytes = try file.read(upTo: meta.pageSize, at: page * meta.pageSize)
    guard bytes.count == meta.pageSize else { throw Malformed("it is cut off before page \(page)") }
    return bytes
  }
}
