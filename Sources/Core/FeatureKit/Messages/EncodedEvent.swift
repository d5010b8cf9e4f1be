/// An encoded event, before it is sealed. The value is reused, to save allocations.
package struct EncodedEvent: ~Copyable {
  /// A map of the fields that are not sealed.
  package var clear = ByteWriter()
  /// A map of the personal fields, if the event has an owner. An event without an owner, such as the
  /// operator's news, belongs to the community, and all its fields are in `clear`.
  package var personal = ByteWriter()
  /// The users whose keys seal the event. `second` is set only if `first` is.
  package private(set) var owners: (first: UserID?, second: UserID?)
  /// The user whom the event creates.
  package var enrolled: UserID?

  package init() { owners = (nil, nil) }

  package var hasOwner: Bool { owners.first != nil }

  package mutating func reset() {
    clear.truncate()
    personal.truncate()
    (owners, enrolled) = ((nil, nil), nil)
  }

  package mutating func add(owner: UserID?) {
    if owners.first == nil { owners.first = owner } else { owners.second = owner }
  }

  /// Splits a fully encoded event into its clear and personal fields.
  package mutating func split(_ whole: Bytes, as fields: Fields, along schema: Schema) throws {
    guard schema.hasPersonalFields else { return clear.append(whole) }
    for number in schema.owners { add(owner: try fields.optional(number)) }
    guard hasOwner else { return clear.append(whole) }
    try schema.write(fields, keeping: { !$0.traits.isPersonal }, to: &clear)
    try schema.write(fields, keeping: { $0.traits.isPersonal }, to: &personal)
  }
}
