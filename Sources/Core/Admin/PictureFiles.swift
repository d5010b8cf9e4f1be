import Foundation

/// A store's encrypted pictures, each in a file that is written once. A removed or erased picture leaves an empty file,
/// which distinguishes it from a picture that the disk has lost.
///
/// On a node the files are a copy, and the database has every picture.
package struct PictureFiles: Sendable {
  static let name = "pictures"

  package let folder: Folder
  private let locks: Locks
  private let node: Node?

  /// A session with a node's database, to pass to the other methods. The session connects on first use.
  package func newSession() -> (any SharedLog)? { node?.newSession() }

  /// Returns once the bytes are durable. An existing or removed picture is left unchanged.
  package func add(_ sealed: [UInt8], as id: String, sharedOn session: (any SharedLog)?) throws {
    try session?.save(picture: sealed, as: id)
    try keep(sealed, as: id)
  }

  package func remove(_ id: String, sharedOn session: (any SharedLog)?) throws {
    try add([], as: id, sharedOn: session)
  }

  /// The picture's file, which a node fetches from the database if necessary. Nil if the picture has no
  /// bytes.
  package func open(_ id: String, sharedOn session: (any SharedLog)?) throws -> File? {
    let shard = folder.shard(of: id)
    if !shard.contains(id), let sealed = try session?.picture(id) { try keep(sealed, as: id) }
    guard shard.contains(id), case let file = try File(shard.path(of: id), .read), try file.size > 0 else {
      return nil
    }
    return file
  }

  private func keep(_ sealed: [UInt8], as id: String) throws {
    try locks.named(Self.name).holding { try folder.putPicture(id, isRemoved: sealed.isEmpty) { sealed } }
  }
}

extension Store {
  package var pictureFiles: PictureFiles { PictureFiles(of: self) }

  /// Brings a backup's pictures up to date. A node also copies the pictures that only the database has, if
  /// the database is reachable.
  func copyPictures(to backup: Folder) throws {
    let files = pictureFiles
    do {
      let session = files.newSession()
      for id in try session?.pictureIDs() ?? [] { _ = try files.open(id, sharedOn: session) }
    } catch let error as StoreError where error.kind == .unavailable {
      warn("The backup has only the pictures that this node has. \(error)")
    }
    try folder.copyPictures(to: backup)
  }

  /// Uploads the pictures that the book's database lacks.
  func sharePictures(on session: any SharedLog) throws {
    let known = Set(try session.pictureIDs())
    try folder[PictureFiles.name].visitPictures { id, file in
      if try !known.contains(id) && file.size > 0 { try session.save(picture: file.contents, as: id) }
    }
  }
}

extension PictureFiles {
  fileprivate init(of store: Store) {
    self.init(folder: store.folder[Self.name], locks: store.locks, node: store.node)
  }
}

extension Folder {
  /// Copies the pictures that another store or backup lacks, and empties its files for pictures that were
  /// removed or erased here. It is safe to repeat, even while pictures are being added.
  package func copyPictures(to destination: Folder) throws {
    try self[PictureFiles.name].visitPictures { id, file in
      try destination[PictureFiles.name].putPicture(id, isRemoved: file.size == 0) { try file.contents }
    }
  }

  /// An id ends in random characters, so the last two spread the files evenly.
  fileprivate func shard(of id: String) -> Folder { self[String(id.suffix(2))] }

  /// Atomically creates a missing file, or empties an existing one. Only one caller may write at a time.
  func putPicture(_ id: String, isRemoved: Bool, _ sealed: () throws -> [UInt8]) throws {
    guard !shard(of: id).contains(id) || (isRemoved && holdsPicture(id)) else { return }
    try writePicture(sealed(), as: id)
  }

  /// Whether a picture has a file that is not empty.
  func holdsPicture(_ id: String) -> Bool { shard(of: id)[id].size > 0 }

  /// The bytes of a picture's file; nil if there is no file.
  func picture(_ id: String) throws -> [UInt8]? {
    shard(of: id).contains(id) ? try File(shard(of: id).path(of: id), .read).contents : nil
  }

  /// Atomically creates or replaces a file. Only one caller may write at a time.
  func writePicture(_ sealed: [UInt8], as id: String) throws {
    let (shard, draft) = (shard(of: id), self[".new"])
    for folder in [self, shard] where !folder.exists {
      try folder.create()
      try folder.parent.flush()
    }
    let file = try File(draft.path, .create)
    try file.resize(to: 0)
    try file.write(sealed, at: 0)
    try file.flush()
    try draft.move(to: shard[id])
  }

  fileprivate func visitPictures(_ visit: (String, File) throws -> Void) throws {
    /// Unlike `entries`, this throws for an unreadable folder instead of treating it as empty.
    func names(in folder: Folder) throws -> [String] {
      do { return try FileManager.default.contentsOfDirectory(atPath: folder.path) } catch {
        throw StoreError(.unavailable, "Cannot list \(folder.path). Check its rights, and try again.")
      }
    }
    guard exists else { return }
    for shard in try names(in: self) where shard.utf8.count == 2 {
      for id in try names(in: self[shard]) where id.hasSuffix(shard) {
        try visit(id, File(self[shard].path(of: id), .read))
      }
    }
  }
}

extension File {
  var contents: [UInt8] {
    get throws { try read(upTo: size, at: 0) }
  }
}
