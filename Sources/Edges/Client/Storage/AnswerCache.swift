import Foundation

/// A query's result, and the position of the log that it reflects.
struct Answer: Sendable, Equatable {
  let position: Int
  let result: JSON
}

/// The last answers to one user's live queries. The cache is disposable, so its errors are ignored.
struct AnswerCache {
  private static let sizeLimit = 32 << 20
  /// The least space that a file takes on disk.
  private static let blockSize = 4096
  private static let positionFile = "written"

  private let folder: Folder
  /// The bytes stored since the last trim. The initial value makes the first answer of each run trigger a
  /// trim.
  private var growth = AnswerCache.sizeLimit

  init(in folder: Folder) { self.folder = folder }

  func answer(to query: Call) -> Answer? {
    guard let json = read(query.key.fileName), json["query"]?.string == query.key,
      let position = json["position"]?.integer, let result = json["result"]
    else { return nil }
    return Answer(position: position, result: result)
  }

  mutating func store(_ answer: Answer, to query: Call) {
    let json: JSON = [
      "query": .string(query.key), "position": JSON(answer.position), "result": answer.result,
    ]
    let data = Data(json.bytes)
    try? folder.write(data, to: query.key.fileName, durably: false)
    growth += max(data.count, Self.blockSize)
    if growth > Self.sizeLimit / 4 { trim() }
  }

  func forget(_ query: Call) { try? folder.remove(query.key.fileName) }

  func removeAll() { try? folder.removeAll() }

  /// The position of the user's last command from this device.
  var writtenPosition: Int {
    get { read(Self.positionFile)?.integer ?? 0 }
    nonmutating set { try? folder.write(Data(JSON(newValue).bytes), to: Self.positionFile, durably: false) }
  }

  private func read(_ file: String) -> JSON? {
    try? folder.read(file)?.withUnsafeBytes { try JSON(parsing: $0) }
  }

  /// Removes the oldest answers until the rest fit.
  private mutating func trim() {
    growth = 0
    let files = ((try? folder.names()) ?? []).filter { $0 != Self.positionFile }.map { name in
      let values = try? folder.url.appending(path: name).resourceValues(forKeys: [
        .fileSizeKey, .contentModificationDateKey,
      ])
      return (name: name, size: values?.fileSize ?? 0, date: values?.contentModificationDate ?? .distantPast)
    }
    var total = 0
    for file in files.sorted(by: { $0.date > $1.date }) {
      total += max(file.size, Self.blockSize)
      if total > Self.sizeLimit { try? folder.remove(file.name) }
    }
  }
}

extension Call {
  /// A key that is the same for equal queries.
  var key: String { name + json.description }
}
