import Foundation
import Tallybook
import Testing

@Test func noChildProcessInheritsTheDataFile() throws {
  let tables = try TestTables()
  defer { withExtendedLifetime(tables) {} }
  var file = stat()
  try #require(stat(tables.environment.folder.path(of: Environment.dataFile), &file) == 0)
  let descriptors = Folder("/dev/fd").entries.compactMap { Int32($0) }.filter {
    var open = stat()
    return fstat($0, &open) == 0 && (open.st_dev, open.st_ino) == (file.st_dev, file.st_ino)
  }
  #expect(!descriptors.isEmpty && descriptors.allSatisfy { fcntl($0, F_GETFD) & FD_CLOEXEC != 0 })
}
