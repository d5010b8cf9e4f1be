import Tallybook

/// Looks up the users that a file names, and registers them if the options ask for that.
struct UserLookup {
  struct Person {
    let id: UserID
    /// The zone that the options or the user gave.
    let chosenZone: Zone?

    /// For times without an offset.
    var zone: Zone { chosenZone ?? .utc }

    /// The zone for a time from Apple Health, whose offset is that of the day on which the export was made.
    func zone(ofExported time: WrittenTime, recordedIn recorded: Zone?) -> Zone {
      recorded ?? chosenZone ?? time.zone ?? .utc
    }
  }

  private static let capacity = 100_000

  private let store: Store
  private let options: ImportOptions
  private var known: [UserID: Result<Person, RowOutcome>] = [:]

  init(store: Store, options: ImportOptions) { (self.store, self.options) = (store, options) }

  static func advice(forUnknown user: UserID) -> String {
    "There is no user '\(user)'. --create-users registers unknown ids."
  }

  /// A user from the last `lookUp`. Throws a `RowOutcome` if the row names no user or an unknown user.
  func person(_ user: UserID?) throws -> Person {
    guard let found = (user ?? options.user).flatMap({ known[$0] }) else {
      throw RowOutcome.failed("It names no user.")
    }
    return try found.get()
  }

  /// Looks up the users of some rows, and gives how many it registered.
  mutating func lookUp(usersOf rows: [FileRow]) throws -> Int {
    if known.count > Self.capacity { known = [:] }
    var seen: Set<UserID> = []
    let users = rows.flatMap(users(of:)).filter { known[$0] == nil && seen.insert($0).inserted }
    guard !users.isEmpty else { return 0 }
    let refusals = options.createUsers ? try register(users) : [:]
    try store.read(as: Envelope(.operator)) { context in
      for user in users {
        if try context.userExists(user) {
          let zone = try options.zone ?? context.accounts.chosenZone(of: user)
          known[user] = .success(Person(id: user, chosenZone: zone))
        } else if try context.isTaken(user) {
          known[user] = .failure(.skipped("Its user has been erased."))
        } else if let refusal = refusals[user] ?? nil {
          known[user] = .failure(.failed("User '\(user)' can't be registered. \(refusal.message)"))
        } else {
          known[user] = .failure(.failed(Self.advice(forUnknown: user)))
        }
      }
    }
    return refusals.values.count { $0 == nil }
  }

  private func users(of row: FileRow) -> [UserID] {
    switch row.content {
    case .friendship(let user, let other): [user, other]
    case .day(let user?, _, _, _), .sample(let user?, _): [user]
    case .day, .sample, .workout, .pomodoro: options.user.map { [$0] } ?? []
    case .question, .place, .skipped, .unreadable: []
    }
  }

  /// The refusal, or nil, for each of the users who was unknown.
  private func register(_ users: [UserID]) throws -> [UserID: Refusal?] {
    let unknown = try store.read(as: Envelope(.operator)) { context in
      try users.filter { try !context.isTaken($0) }
    }
    let replies = try store.deliver(
      unknown.map { PendingCommand(RegisterUser(user: $0, username: "user\($0)"), Envelope(.operator)) })
    return Dictionary(uniqueKeysWithValues: zip(unknown, replies.map(\.refusal)))
  }
}
