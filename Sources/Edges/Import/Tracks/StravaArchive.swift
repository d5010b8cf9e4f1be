import Foundation
import Tallybook

/// Reads Strava's archive, zipped or unpacked: `activities.csv`, and the tracks in the folder `activities`.
///
/// The list takes precedence, since it holds the owner's corrections. A track is read only if the list has no
/// moving time or no readable row for it.
struct StravaArchive {
  private static let listName = "activities.csv"

  private let archive: InputFile
  private let options: ImportOptions
  private let rows = CollectedRows()
  /// The rows of the list that name a track, by the track's name.
  private var listed: [String: WorkoutList.Entry] = [:]

  /// Nil unless the input is a folder, or a zip that holds the list and other files.
  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows? {
    guard try file.folder != nil || file.compression == .zip else { return nil }
    let paths = try file.folder.map(paths(in:)) ?? ZipArchive(file).paths()
    guard let list = paths.filter({ name(of: $0).lowercased() == listName }).min(by: { $0.count < $1.count })
    else {
      guard file.folder != nil else { return nil }
      throw Refusal.invalid("wrong_format", "This is not Strava's archive: the folder has no \(listName).")
    }
    let folder = list.dropLast(listName.count) + "activities/"
    let tracks = Set(paths.filter { $0.hasPrefix(folder) && format(of: $0) != nil })
    var strava = StravaArchive(archive: file, options: options)
    try strava.visit([list]) { try $0.readList($2, hasTracks: !tracks.isEmpty) }
    try strava.visit(tracks.filter { strava.listed[name(of: $0)]?.isComplete != true }) {
      try $0.readTrack($2, at: $1)
    }
    for entry in strava.listed.values { try strava.rows.append(entry.row) }
    return strava.rows.sorted(orSkipped: "It has no activity.")
  }

  private mutating func readList(_ file: InputFile, hasTracks: Bool) throws {
    do {
      let list = try WorkoutList(file, options: options)
      while let entry = try list.nextEntry() {
        guard let name = entry.track.map(Self.name(of:)), listed[name] == nil else {
          try rows.append(entry.row)
          continue
        }
        listed[name] = entry
      }
      file.notes.forEach(archive.note)
    } catch let refusal as Refusal
      where hasTracks && ["wrong_format", "missing_column"].contains(refusal.reason)
    {
      archive.note("Only the tracks were read, and not \(Self.listName). \(refusal.message)")
    }
  }

  /// A track's rows are reported under the list's line that names the track.
  private mutating func readTrack(_ file: InputFile, at path: String) throws {
    let entry = listed[Self.name(of: path)]
    var options = options
    options.kind = options.kind ?? entry?.kind
    var contents: [FileRow.Content]
    do {
      let reader = try Self.format(of: path)?.reader(of: file, options: options)
      contents = []
      while let more = try reader?.next() { contents += more.map(\.content) }
      for note in file.notes { archive.note("\(path): \(note)") }
    } catch let refusal as Refusal {
      contents = [.unreadable("\(path): \(refusal.message)")]
    }
    if entry?.row.content.isKept == true, !contents.contains(where: \.isKept) {
      return archive.note("\(path) gives no workout, so its row of the list counts, with any pauses.")
    }
    listed[Self.name(of: path)] = nil
    for content in contents { try rows.append(FileRow(line: entry?.row.line ?? 1, content: content)) }
  }

  /// Opens some of the archive's files. A zip is read once from front to back.
  private mutating func visit(_ paths: Set<String>, _ read: (inout Self, String, InputFile) throws -> Void)
    throws
  {
    if let folder = archive.folder {
      for path in paths.sorted() { try read(&self, path, InputFile(path: folder + "/" + path)) }
    } else {
      let zip = try ZipArchive(archive)
      while let path = try zip.nextPath() {
        if paths.contains(path) { try read(&self, path, InputFile(copying: zip)) }
      }
    }
  }

  private static func paths(in folder: String) -> [String] {
    ["", "activities/"].flatMap { inner in
      let names = (try? FileManager.default.contentsOfDirectory(atPath: folder + "/" + inner)) ?? []
      return names.filter { !$0.hasPrefix(".") }.map { inner + $0 }
    }
  }

  /// Without the folder and `.gz`, since people unpack the tracks and leave the list as it is.
  private static func name(of path: String) -> String {
    let name = path.split(separator: "/").last ?? ""
    return String(name.hasSuffix(".gz") ? name.dropLast(3) : name)
  }

  private static func format(of path: String) -> ImportFormat? {
    [.fit, .gpx, .tcx].first { name(of: path).lowercased().hasSuffix("." + $0.rawValue) }
  }
}
