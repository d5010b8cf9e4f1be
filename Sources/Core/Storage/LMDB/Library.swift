import Foundation
import TallybookCLMDB

/// The LMDB that this process has loaded, which need not be the one that it was built against.
enum Library {
  static func checkVersion() throws {
    var (major, minor, patch): (Int32, Int32, Int32) = (0, 0, 0)
    mdb_version(&major, &minor, &patch)
    guard major == 0, minor == 9, (TALLYBOOK_OLDEST_LMDB...TALLYBOOK_NEWEST_LMDB).contains(patch) else {
      throw StoreError(
        .incompatible,
        "This process has loaded LMDB \(major).\(minor).\(patch). Install LMDB 0.9, in version "
          + "0.9.\(TALLYBOOK_OLDEST_LMDB) or later, and try again.")
    }
  }

  /// Gives a handle that is not yet open an id of its own, in place of the process's.
  ///
  /// LMDB marks a reader's slots with that id, and tells that they are alive by a lock on the byte of `lock.mdb` at
  /// that offset. Processes of two containers may have one id, and would then refuse and evict each other's readers.
  /// The new id lies above every process's. No call sets it, so it is written into the handle, whose first fields are
  /// the same throughout 0.9. The settings that were just made confirm that.
  static func setReaderID(of handle: OpaquePointer, readers: UInt32, tables: UInt32) {
    let fields = UnsafeMutablePointer<UInt32>(handle)
    let (readersField, tablesField, idField) = (6, 9, 10)
    guard fields[readersField] == readers, fields[tablesField] == tables + 2, fields[idField] == getpid()
    else {
      return
    }
    fields[idField] = .random(in: (1 << 23)..<UInt32(Int32.max))
  }
}
