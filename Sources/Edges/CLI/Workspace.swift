import Foundation
import Tallybook
import TallybookPostgres

/// What a verb works with: the store, opened when it is first needed, and standard output.
final class Workspace {
  let features: [Feature]
  let output = Output()
  var path = Workspace.defaultPath
  /// Whether the verb may run for a long time, so that a node must keep following the other nodes.
  var isLasting = false
  private(set) lazy var catalog = Catalog(features)
  private var opened: Store?
  private var purger: Purger?

  private static let defaultPath =
    ProcessInfo.processInfo.environment["TALLY_STORE"].flatMap { $0.isEmpty ? nil : $0 } ?? "tally.store"

  /// The store's path from the process's arguments, parsed before any feature's options are known.
  static var namedPath: String {
    let arguments = Arguments(Array(CommandLine.arguments.dropFirst()), switches: [], booleans: [])
    return arguments.options.first { $0.name == "store" }?.value ?? defaultPath
  }

  init(features: [Feature]) { self.features = features }

  /// Opens the store, whose views may be in any state. A node catches up if it can, but a node that cannot is
  /// still opened, so that it can be inspected and backed up.
  func store() throws -> Store {
    if let opened { return opened }
    let store = try storeAsItIs()
    // Catching up may bring in an erasure, which needs a purge.
    if store.node != nil { purgeUnasked(store) }
    do {
      try ProgressLine.showing("Catching up") { _ = try store.follower?.followIfReachable(progress: $0) }
    } catch {
      Terminal.complain(error)
    }
    return store
  }

  /// The store, with its views brought up to the log.
  func readyStore() throws -> Store {
    let store = try storeAsItIs()
    purgeUnasked(store)
    try ProgressLine.showing("Folding the log") { try store.prepareForFeatures(progress: $0) }
    return store
  }

  func storeAsItIs() throws -> Store {
    if let opened { return opened }
    do {
      let store = try Store(
        at: path, catalog: catalog, sharing: PostgresLog.self, warn: { Terminal.say("tally: \($0)") })
      if isLasting { store.follower?.start() }
      opened = store
      return store
    } catch let error as StoreError where error.kind == .missing {
      throw StoreError(
        .missing, "\(error) Name one with --store or TALLY_STORE, or make one with 'tally init'.")
    }
  }

  /// The book at the call's `--as-of`, if it has one.
  func past(for call: Call) throws -> PastBook? {
    guard let point = try call.historyPoint("as-of") else { return nil }
    return try ProgressLine.showing("Folding the past") { try PastBook(of: store(), at: point, progress: $0) }
  }

  /// A user's id, given whole, by its beginning or as `@username`.
  func user(_ word: String) throws -> UserID {
    guard word.hasPrefix("@") else { return UserID(try id(word, of: "user")) }
    try catalog.require(.accounts)
    let name = String(word.dropFirst())
    guard let user = try readyStore().read(as: Envelope(.operator), { try $0.accounts.user(named: name) })
    else {
      throw Refusal.notFound("unknown_user", "There is no user named \(name.quoted).")
    }
    return user
  }

  func close() { ProgressLine.showing("Purging") { opened?.close(after: purger, progress: $0) } }

  private func purgeUnasked(_ store: Store) {
    guard purger == nil else { return }
    purger = Purger(store)
    if isLasting { purger?.start() }
  }
}
