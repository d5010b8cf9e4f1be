import Tallybook

extension ServerLog {
  /// Only the operator can make the first admin, without whom nobody gets into the control room.
  func noteIfNoAdmin(in store: Store, at path: String) {
    guard store.catalog.has(.accounts) else { return }
    // Views that are being rebuilt cannot be read yet. A new store never rebuilds, so the hint is not needed
    // then.
    guard (try? store.read(as: Envelope(.operator)) { try $0.accounts.count(of: .admin) }) == 0 else {
      return
    }
    note("There is no admin yet. Make one with these two commands, and then log in at /admin:")
    note("  tally do user.register --store '\(path)' --username Ada --password 'PASSWORD'")
    note("  tally do user.set-role --store '\(path)' --user @Ada --role admin")
  }
}
