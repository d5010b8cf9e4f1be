/// The sizes in which a picture is kept, in the order of its file.
package enum PictureSize: String, CaseIterable, Sendable {
  case small, medium, full

  /// The most pixels on the picture's longer side.
  package var pixels: Int {
    switch self {
    case .small: 160
    case .medium: 640
    case .full: 2048
    }
  }
}

/// A picture's file holds each size in turn: a big-endian length of 4 bytes, and then a sealed box of that
/// length.
private enum PictureLayout {
  static let lengthWidth = 4

  /// The byte range of a size's box, according to the file. In a damaged file, the range may be past the end.
  static func box(of size: PictureSize, reading bytes: (_ offset: Int, _ count: Int) throws -> [UInt8])
    rethrows -> Range<Int>
  {
    var box = 0..<0
    for next in PictureSize.allCases {
      let length = try bytes(box.upperBound, lengthWidth).reduce(0) { $0 << 8 | Int($1) }
      let start = box.upperBound + lengthWidth
      box = start..<start + length
      if next == size { break }
    }
    return box
  }
}

/// Seals and opens the bytes of pictures, and keeps their files in step with the log. Its calls block.
package struct PictureStorage: Sendable {
  private let store: Store
  private let files: PictureFiles
  private let index: @Sendable (Context) -> any PictureIndex

  /// Nil for a book without pictures.
  package init?(of store: Store) {
    guard let index = store.catalog.pictureIndex else { return nil }
    (self.store, files, self.index) = (store, store.pictureFiles, index)
  }

  func pictures(of user: UserID) throws -> [SealedPicture] {
    try store.read(as: Envelope(.operator)) { try index($0).sealed(of: user) }
  }

  /// Writes the bytes of a picture that `picture.add` has created. The event is committed first, so every
  /// file has an event.
  package func write(_ sizes: [PictureSize: [UInt8]], as picture: SealedPicture) throws {
    var random = RandomPool()
    let sealed = ByteWriter.collect { file in
      for size in PictureSize.allCases {
        var box = ByteWriter()
        (sizes[size] ?? []).withUnsafeBytes { picture.key.seal($0, random: &random, into: &box) }
        file.append(bigEndian: UInt64(box.count), width: PictureLayout.lengthWidth)
        file.append(box.bytes)
      }
    }
    try files.add(sealed, as: picture.id, sharedOn: files.newSession())
  }

  /// One size of a picture; nil if its bytes were never written or have been removed.
  package func read(_ picture: SealedPicture, in size: PictureSize) throws -> [UInt8]? {
    guard let file = try files.open(picture.id, sharedOn: files.newSession()) else { return nil }
    let box = try PictureLayout.box(of: size) { try file.read(upTo: $1, at: $0) }
    let sealed = try file.read(upTo: min(box.count, file.size), at: box.lowerBound)
    do {
      var plain = ByteWriter()
      try sealed.withUnsafeBytes { try picture.key.open($0, into: &plain) }
      return plain.copy()
    } catch is Malformed {
      throw StoreError(
        .damaged,
        "\(file.path) is damaged. Replace it with a backup's, or on a node delete it to have it fetched.")
    }
  }

  /// Empties the files of the pictures that were removed or erased since the last call.
  package func sweep() throws {
    let session = files.newSession()
    try followChanges(as: "swept", in: files.folder) { id, picture in
      if picture == nil { try files.remove(id, sharedOn: session) }
      return true
    }
  }

  /// On a node, fetches the pictures that other nodes have added, so that this node's backups do not depend
  /// on the database.
  package func fetch() throws {
    guard let session = files.newSession() else { return }
    try followChanges(as: "fetched", in: files.folder) { id, picture in
      guard let picture, try files.open(id, sharedOn: session) == nil else { return true }
      return picture.isOverdue(at: store.clock())
    }
  }

  /// Updates a backup with the pictures that were added or removed since the last call.
  func copyChanges(to backup: Folder) throws {
    let (session, copies) = (files.newSession(), backup[PictureFiles.name])
    try followChanges(as: "copied", in: copies) { id, picture in
      guard let picture else {
        try copies.putPicture(id, isRemoved: true) { [] }
        return true
      }
      guard let file = try files.open(id, sharedOn: session) else {
        return picture.isOverdue(at: store.clock())
      }
      try copies.putPicture(id, isRemoved: false) { try file.contents }
      return true
    }
  }

  /// Calls `settle` for each picture that was added or removed. A cursor file records the last change up to
  /// which `settle` has always returned true.
  private func followChanges(
    as cursor: String, in folder: Folder, _ settle: (String, SealedPicture?) throws -> Bool
  ) throws {
    let start = folder.text(of: cursor).flatMap { Int($0) } ?? 0
    var (seen, settled) = (start, start)
    while true {
      let changes = try store.read(as: Envelope(.operator)) { context in
        let index = index(context)
        return try index.changes(after: seen, limit: 1000).map { ($0.number, $0.id, try index.sealed($0.id)) }
      }
      if changes.isEmpty { break }
      for (number, id, picture) in changes {
        if try settle(id, picture), settled == seen { settled = number }
        seen = number
      }
    }
    guard settled > start else { return }
    try folder.create()
    try folder.write(String(settled), to: cursor)
  }
}

extension SealedPicture {
  /// A picture's bytes are written after its event. If they are still missing after 10 minutes, the upload
  /// has failed.
  func isOverdue(at now: Timestamp) -> Bool { added.adding(minutes: 10) < now }

  /// Whether the bytes of a file hold each size of this picture, and nothing else.
  func opens(_ file: [UInt8]) -> Bool {
    let boxes = PictureSize.allCases.map { size in
      PictureLayout.box(of: size) { Array(file.dropFirst($0).prefix($1)) }
    }
    guard boxes.last?.upperBound == file.count else { return false }
    return boxes.allSatisfy { box in
      var plain = ByteWriter()
      return (try? file[box].withUnsafeBytes { try key.open($0, into: &plain) }) != nil
    }
  }
}

extension PurgeStep {
  /// Purges the files of erased users' pictures, whose keys are already destroyed.
  package static let pictures = PurgeStep("pictures") { store, _ in try PictureStorage(of: store)?.sweep() }
}

extension [UInt8] {
  /// The media type of a stored picture: PNG if the picture can be transparent, and otherwise JPEG.
  package var pictureType: String { first == 0x89 ? "image/png" : "image/jpeg" }
}
