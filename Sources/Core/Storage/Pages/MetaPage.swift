import TallybookCoding

/// One of the two pages at the start of a data file, in the layout of LMDB 0.9. Commits write them in turn.
struct MetaPage {
  /// Where a B-tree starts.
  struct Tree {
    static let size = 48

    let flags: Int
    let depth: Int
    /// Negative if the tree is empty.
    let root: Int

    init(_ bytes: Bytes, at start: Int) {
      flags = bytes.integer(UInt16.self, at: start + 4)
      depth = bytes.integer(UInt16.self, at: start + 6)
      root = bytes.integer(Int64.self, at: start + 40)
    }
  }

  static let magic: UInt32 = 0xbeef_c0de
  /// The version of the file format, which follows the magic number.
  static let version = 1

  private static let size = 152
  /// A commit may count pages that it freed and never wrote, but far fewer than this.
  private static let unwrittenLimit = 1 << 20

  let pageSize: Int
  /// Lists the pages that can be used again.
  let free: Tree
  /// Lists the tables.
  let catalog: Tree
  let lastPage: Int
  let transaction: Int

  /// Reads both, and checks what LMDB would take on trust as it maps the file.
  static func pair(of file: File) throws -> [MetaPage] {
    let first = try MetaPage(file, at: 0)
    let pair = try [first, MetaPage(file, at: first.pageSize)]
    let lastPages = try 1..<file.size / first.pageSize + unwrittenLimit
    guard pair.allSatisfy({ $0.pageSize == first.pageSize && lastPages.contains($0.lastPage) }) else {
      throw Malformed("its header does not fit its length")
    }
    return pair
  }

  private init(_ file: File, at offset: Int) throws {
    self = try file.read(upTo: Self.size, at: offset).withUnsafeBytes(MetaPage.init)
  }

  private init(_ bytes: Bytes) throws {
    guard bytes.count == Self.size, bytes.integer(UInt32.self, at: 16) == Self.magic,
      bytes.integer(UInt32.self, at: 20) == Self.version
    else { throw Malformed("its header is not LMDB's") }
    pageSize = bytes.integer(UInt32.self, at: 40)
    free = Tree(bytes, at: 40)
    catalog = Tree(bytes, at: 40 + Tree.size)
    lastPage = bytes.integer(Int64.self, at: 136)
    transaction = bytes.integer(Int64.self, at: 144)
    guard (512...65536).contains(pageSize), pageSize.nonzeroBitCount == 1 else {
      throw Malformed("its header gives no size of a page")
    }
  }
}

extension Bytes {
  /// The integer there, in the machine's byte order.
  func integer<Stored: FixedWidthInteger & BitwiseCopyable>(_: Stored.Type, at offset: Int) -> Int {
    Int(truncatingIfNeeded: loadUnaligned(fromByteOffset: offset, as: Stored.self))
  }
}
