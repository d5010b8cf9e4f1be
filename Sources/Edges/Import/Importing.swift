import Foundation
import Synchronization
import Tallybook

extension Book {
  /// Turns a file into ordinary commands, with the operator's rights. Importing it again adds only what is
  /// new.
  ///
  /// - Parameters:
  ///   - format: The file's format. The file may be zipped or gzipped.
  ///   - path: The path of the file, or of the folder of Strava's archive.
  ///   - options: The user or show to import for, and settings that the file does not state.
  ///   - progress: Called with the fraction of the file that is done, from 0 to 1.
  /// - Returns: The outcome of each row. A faulty row does not stop the others.
  /// - Throws: A `Refusal` if the file is damaged or ambiguous, or a `CancellationError` between commands.
  public func `import`(
    _ format: ImportFormat, from path: String, options: ImportOptions = ImportOptions(),
    progress: (@Sendable (Double) -> Void)? = nil
  ) async throws -> ImportReport {
    let isCancelled = Atomic(false)
    return try await withTaskCancellationHandler {
      try await offPool { [store] in
        var report = ImportReport()
        try store.import(format, from: path, options: options, into: &report) { done, total in
          guard !isCancelled.load(ordering: .relaxed) else { throw CancellationError() }
          progress?(Double(done) / Double(max(1, total)))
        }
        return report
      }
    } onCancel: {
      isCancelled.store(true, ordering: .relaxed)
    }
  }
}

extension Store {
  /// Imports a file. If this throws, `report` holds what was done before.
  package func `import`(
    _ format: ImportFormat, from path: String, options: ImportOptions, into report: inout ImportReport,
    progress: (_ done: Int, _ total: Int) throws -> Void
  ) throws {
    try catalog.require(format.feature)
    if options.show != nil { try catalog.require(.shows) }
    try options.validate(for: format)
    let file = try InputFile(path: path)
    let reader = try format.reader(of: file, options: options)
    let importer = try Importer(format, options: options, store: self)
    try importer.checkOwners(file.namedOwners)
    defer { report.notes = file.notes + importer.notes }
    do {
      var batch = try reader.nextBatch()
      while !batch.isEmpty {
        try progress(file.offset, file.size)
        batch = try reader.nextBatch { try importer.send(batch, into: &report) }
      }
      try progress(file.size, file.size)
    } catch let refusal as Refusal where report.added > 0 {
      let advice =
        " The \(report.added) rows that were added before stay; importing again adds only the rest."
      throw Refusal(refusal.code, reason: refusal.reason, message: refusal.message + advice)
    }
  }
}

extension RowReader {
  /// The rows for one commit; none at the end.
  fileprivate func nextBatch() throws -> [FileRow] {
    var rows: [FileRow] = []
    while rows.count < 5000, let more = try next() { rows += more }
    return rows
  }

  /// Reads on another core while `work` runs on this one.
  fileprivate func nextBatch(meanwhile work: () throws -> Void) throws -> [FileRow] {
    // Only the other thread uses `reader` and `batch` until the wait ends.
    nonisolated(unsafe) let reader: any RowReader = self
    nonisolated(unsafe) var batch: Result<[FileRow], any Error> = .success([])
    let done = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      batch = Result { try reader.nextBatch() }
      done.signal()
    }
    let worked = Result(catching: work)
    done.wait()
    try worked.get()
    return try batch.get()
  }
}
