import Foundation

extension Store {
  /// Exports a user as one JSON object, line by line as the log is read: the current profile, every event,
  /// and the user's own pictures. With `padsTimes`, each time has three decimals, as over HTTP.
  package func export(
    _ user: UserID, padsTimes: Bool = false, progress: ProgressReport? = nil,
    showing json: (ListedEvent) throws -> JSON = { $0.json }, line: (String) throws -> Void
  ) throws {
    try read(as: Envelope(.operator)) { _ = try $0.existing(user) }
    let (id, end) = (JSON.string(user.rawValue), try position)
    try line("{\"user\":\(id),\"position\":\(end),")
    if catalog.queries["profile"] != nil {
      let request = try Request(line: ["query": "profile", "user": id], from: .operator, catalog: catalog)
      let profile = try ByteWriter.collect { output in
        output.padsTimes = padsTimes
        try perform([request])[0].get().result?.write(json: &output)
      }
      try line("\"profile\":\(String(decoding: profile, as: UTF8.self)),")
    }
    // Each item is held back until the next arrives, because the last item takes no comma.
    var previous: JSON?
    func add(_ item: JSON?) throws {
      if let previous { try line(item == nil ? "\(previous)" : "\(previous),") }
      previous = item
    }
    try line("\"events\":[")
    try history.export(user, through: end) { event in
      try add(padsTimes ? event.shape(in: catalog).paddingTimes(in: json(event)) : json(event))
      try progress?(event.position, end)
    }
    try add(nil)
    if let storage = PictureStorage(of: self), case let own = try storage.pictures(of: user), !own.isEmpty {
      try line("],")
      try line("\"pictures\":[")
      for picture in own {
        guard let bytes = try storage.read(picture, in: .full) else { continue }
        let data = "data:\(bytes.pictureType);base64,\(Data(bytes).base64EncodedString())"
        try add(["picture": .string(picture.id), "data": .string(data)])
      }
      try add(nil)
    }
    try line("]}")
  }

  func export(_ user: UserID, toFile path: String, progress: ProgressReport?) throws {
    let target = Folder(path).absolute
    let draft = target.parent.temporary(prefix: ".\(target.name).")
    defer { try? draft.remove() }
    let file = try File(draft.path, .export)
    var (pending, size) = ([UInt8](), 0)
    func writePending() throws {
      try file.write(pending, at: size)
      size += exchange(&pending, with: []).count
    }
    try export(user, progress: progress) { line in
      pending += (line + "\n").utf8
      if pending.count >= File.chunkSize { try writePending() }
    }
    try writePending()
    try file.flush()
    try draft.move(to: target)
  }
}
