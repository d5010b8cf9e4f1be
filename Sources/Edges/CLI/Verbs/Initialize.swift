import Tallybook
import TallybookPostgres

extension Verb {
  static let initialize = Verb(
    name: "init", summary: "Create a store, or a node of a book that several machines share.",
    options: [
      Option("demo", "Fill the store with a made-up community, and a show that is ready to run."),
      Option(
        "log", "URL",
        "Make the store a node of a book in this PostgreSQL database. The book is created if it is new."),
      .book,
      Option(
        "from", "DIR", "With --log: start from this backup or node, and fetch only later events."),
    ]
  ) { call, workspace in
    let address = try call.bookAddress()
    if call.has("demo") { try UsageError.blaming { try Feature.standard.forEach(workspace.catalog.require) } }
    switch (address, try call.value("from")) {
    case (nil, nil): try Store.create(at: workspace.path)
    case (nil, _): throw UsageError("Option --from needs --log. For an embedded store, use 'tally restore'.")
    case (let address?, nil): try Store.createNode(at: workspace.path, of: address, through: PostgresLog.self)
    case (let address?, let backup?):
      try ProgressLine.showing("Copying") {
        try Store.createNode(
          at: workspace.path, of: address, through: PostgresLog.self, from: backup,
          features: workspace.features,
          progress: $0)
      }
    }
    let store = try workspace.readyStore()
    let created = "Created \(workspace.path)" + (address.map { ", a node of \($0)" } ?? "")
    guard call.has("demo") else {
      Terminal.say(created + (address == nil ? "." : ", at position \(try store.position)."))
      return .done
    }
    guard try store.position == 0 else {
      throw Refusal.conflict(
        "not_empty", "\(created). The book is in use, so --demo has added nothing to it.")
    }
    try DemoCommunity(now: store.clock()).fill(store)
    let show = DemoShow()
    try show.fill(store)
    Terminal.say(created + ", with \(try store.position) made-up events.")
    Terminal.say(
      "Its show is run from the server's /admin, as \(DemoShow.host) with the password \(show.password)")
    return .done
  }

  static let move = Verb(
    name: "move", usage: "--log URL",
    summary: "Move the store's log and keys to a new book in PostgreSQL, and make the store its first node.",
    options: [Option("log", "URL", "The database, as postgresql://USER@HOST/DATABASE."), .book]
  ) { call, workspace in
    guard let address = try call.bookAddress() else { throw UsageError("Option --log is missing.") }
    let moved = try ProgressLine.showing("Moving") {
      try workspace.storeAsItIs().move(to: address, through: PostgresLog.self, progress: $0)
    }
    try workspace.output.line(
      "Moved \(workspace.path) to \(address), at position \(moved.position). Restart whatever has it open."
        .printable)
    try workspace.output.line("root: \(moved.json["root"]?.cell ?? "")")
    return .done
  }
}

extension Option {
  fileprivate static let book = Option(
    "book", "NAME", "With --log: the book's name in that database. By default \(BookAddress.defaultBook).")
}

extension Call {
  /// What `--log` and `--book` name.
  fileprivate func bookAddress() throws -> BookAddress? {
    guard let url = try value("log") else {
      if has("book") { throw UsageError("Option --book needs --log.") }
      return nil
    }
    return try UsageError.blaming {
      let address = try BookAddress(url: url, book: value("book") ?? BookAddress.defaultBook)
      try PostgresLog.check(address)
      return address
    }
  }
}
