import Foundation
import TallybookCoding
import TallybookStorage

/// The users' keys, one to a slot. They are kept out of LMDB, which leaves deleted bytes in its file.
///
/// A slot never crosses a disk sector, so a torn write cannot damage another slot. Slot 0 holds the store's
/// id.
package final class KeyFile: Sendable {
  package static let slotSize = 128

  /// The bytes of some slots, by their numbers, as they travel between machines.
  package typealias Changes = [Int: [UInt8]]

  /// A state byte, the length of the name, 64 bytes for the name, 32 for the key, 30 of checksum.
  struct Slot {
    enum State: UInt8 {
      case header = 0x48
      case live = 0x4b
      case erased = 0x58
    }

    let state: State
    let name: String
    var key = SecretKey(words: .zero)

    var bytes: [UInt8] {
      let name = Array(name.utf8.prefix(64))
      let padding = [UInt8](repeating: 0, count: 64 - name.count)
      let body =
        [state.rawValue, UInt8(name.count)] + name + padding + withUnsafeBytes(of: key.words, Array.init)
      return body + Digest(of: body).bytes.prefix(30)
    }
  }

  private let file: File

  package static func create(at path: String, store: String) throws {
    let file = try File(path, .create)
    try file.write(Slot(state: .header, name: store).bytes, at: 0)
    try file.flush()
  }

  package init(at path: String, store: String, readOnly: Bool = false) throws {
    guard FileManager.default.fileExists(atPath: path) else {
      throw StoreError(.damaged, "\(path) is missing. Restore a backup.")
    }
    file = try File(path, readOnly ? .read : .update)
    guard try read(0).name == store else {
      throw StoreError(
        .damaged, "\(path) belongs to another store. Put this store's own back, or restore a backup.")
    }
  }

  /// How many slots follow the header. The last slots may be left over from commands that never committed.
  package var count: Int {
    get throws { try file.size / Self.slotSize - 1 }
  }

  /// The slots that `isWanted` selects, in order. A damaged slot is skipped here, and reported when its key is needed.
  package func holders(where isWanted: ((user: String, isErased: Bool)) -> Bool) throws -> [(
    slot: Int, user: String
  )] { try holders(amongErased: false, where: isWanted) }

  private func holders(amongErased: Bool, where isWanted: ((user: String, isErased: Bool)) -> Bool) throws
    -> [(slot: Int, user: String)]
  {
    var found: [(slot: Int, user: String)] = []
    for offset in stride(from: Self.slotSize, to: try file.size, by: File.chunkSize) {
      let chunk = try file.read(upTo: File.chunkSize, at: offset)
      for start in stride(from: 0, through: chunk.count - Self.slotSize, by: Self.slotSize)
      where !amongErased || chunk[start] == Slot.State.erased.rawValue {
        let name = String(
          decoding: chunk[start + 2..<start + 66].prefix(Int(chunk[start + 1])), as: UTF8.self)
        let slot = (offset + start) / Self.slotSize
        if isWanted((name, chunk[start] == Slot.State.erased.rawValue)), (try? read(slot)) != nil {
          found.append((slot, name))
        }
      }
    }
    return found
  }

  package func user(in slot: Int) throws -> String { try read(slot).name }

  package func tombstones() throws -> [(slot: Int, user: String)] {
    try holders(amongErased: true) { _ in true }
  }

  /// Drops the slots after the first `count`, durably.
  package func truncate(to count: Int) throws {
    if try self.count > count { try file.resize(to: (count + 1) * Self.slotSize) }
    try file.flush()
  }

  /// Overwrites keys with tombstones, durably. Doing it twice does no harm.
  package func destroy(_ keys: [(slot: Int, user: String)]) throws {
    for (slot, user) in keys {
      try file.write(Slot(state: .erased, name: user).bytes, at: slot * Self.slotSize)
    }
    if !keys.isEmpty { try file.flush() }
  }

  /// Returns once every process's writes to the file are on the disk.
  package func flush() throws { try file.flush() }

  /// Whether every slot is whole and passes its checksum.
  package var isSound: Bool {
    get throws { try file.size.isMultiple(of: Self.slotSize) && holders { _ in true }.count == count }
  }

  /// Writes the header and the first `count` slots to a new file, durably.
  package func copy(_ count: Int, to path: String) throws {
    let copy = try File(path, .create)
    try file.copy((count + 1) * Self.slotSize, to: copy)
    try copy.flush()
  }

  /// Durably writes the slots after the first `settled` to an earlier copy. Damaged slots are skipped, and a key never
  /// overwrites its own tombstone.
  ///
  /// Unchanged slots are rewritten too, since after a failed flush they can be read although they are not on
  /// the disk. `willErase` receives the users whose tombstones are new to the copy.
  package func update(_ copy: KeyFile, after settled: Int, willErase: ([String]) throws -> Void) throws {
    for offset in stride(from: (settled + 1) * Self.slotSize, to: try file.size, by: File.chunkSize) {
      let ours = try file.read(upTo: File.chunkSize, at: offset)
      var theirs = try copy.file.read(upTo: File.chunkSize, at: offset)
      var erased: [String] = []
      for start in stride(from: 0, through: ours.count - Self.slotSize, by: Self.slotSize) {
        let (end, old) = (start + Self.slotSize, theirs.dropFirst(start).prefix(Self.slotSize))
        guard ours[start..<end] != old, let slot = try? read((offset + start) / Self.slotSize) else {
          continue
        }
        if let old = Slot(Array(old)), old.state == .erased, old.name == slot.name { continue }
        if slot.state == .erased { erased.append(slot.name) }
        theirs += repeatElement(0, count: max(0, end - theirs.count))
        theirs.replaceSubrange(start..<end, with: slot.bytes)
      }
      try willErase(erased)
      try copy.file.write(theirs, at: offset)
    }
    try copy.flush()
  }

  package func contents(of slots: Range<Int>) throws -> Changes {
    Changes(uniqueKeysWithValues: try slots.map { ($0, try read($0).bytes) })
  }

  /// Writes slots that another machine has made, durably.
  package func adopt(_ changes: Changes) throws {
    let limit = try count + changes.count
    try write(
      Dictionary(
        uniqueKeysWithValues: changes.map { number, bytes in
          guard (1...limit).contains(number), let slot = Slot(bytes), slot.state != .header else {
            throw Malformed("key \(number) is unsound")
          }
          return (number, slot)
        }))
  }

  func write(_ slots: [Int: Slot]) throws {
    for (number, slot) in slots.sorted(by: { $0.key < $1.key }) {
      try file.write(slot.bytes, at: number * Self.slotSize)
    }
    if !slots.isEmpty { try file.flush() }
  }

  func read(_ number: Int) throws -> Slot {
    // Readers take no lock, and may catch a slot while its tombstone is being written.
    for _ in 0..<3 where (0..<Int(Int32.max)).contains(number) {
      let bytes = try file.read(upTo: Self.slotSize, at: number * Self.slotSize)
      if let slot = Slot(bytes), (slot.state == .header) == (number == 0) { return slot }
    }
    throw StoreError(.damaged, "Slot \(number) of \(file.path) is missing or damaged. Restore a backup.")
  }
}

extension KeyFile.Slot {
  /// Nil if the bytes fail their checksum.
  fileprivate init?(_ bytes: [UInt8]) {
    guard bytes.count == KeyFile.slotSize, let state = State(rawValue: bytes[0]),
      bytes[..<98].withUnsafeBytes(Digest.init(of:)).withBytes({ $0.starts(with: bytes[98...]) })
    else { return nil }
    let name = String(decoding: bytes[2..<66].prefix(Int(bytes[1])), as: UTF8.self)
    let key = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: 66, as: SIMD32<UInt8>.self) }
    self.init(state: state, name: name, key: SecretKey(words: key))
  }
}
