/// The parts of an event that the index uses. They are all unencrypted in the log, so an erasure changes none
/// of them.
package struct IndexedEvent {
  let type: String
  package let sender: UserID?
  /// The users whom the event names, besides its sender.
  private(set) var named: [UserID] = []
  /// The user whom the event creates.
  private(set) var enrolled: UserID?

  /// - Parameter clear: The fields that are not sealed.
  package init(_ plan: EventPlan, clear: Bytes, sender: UserID?) throws {
    (type, self.sender) = (plan.schema.name, sender)
    guard !plan.userFields.isEmpty else { return }
    let fields = try Fields(clear, of: plan.schema)
    for number in plan.userFields {
      guard var value = fields.reader(number), value.nextMajor == .text else { continue }
      let user = try UserID(String(cbor: &value))
      if user != sender { named.append(user) }
      if number == plan.enrolled { enrolled = user }
    }
  }

  /// Whether the user has sent the event, or is named in it.
  package func concerns(_ user: UserID) -> Bool { sender == user || named.contains(user) }
}
