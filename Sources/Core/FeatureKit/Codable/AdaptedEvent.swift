struct AdaptedEvent<Value: CodableEvent>: Adapter, Foldable {
  let value: Value
  let bytes: [UInt8]

  static var version: Int { Value.version }

  var upcast: (any Foldable)? { value.upcast?.unstored }

  static func describe() throws -> Schema {
    let (fields, sample) = try examine()
    guard version > 0 else { throw Malformed("Its version must be 1 or more.") }
    guard fields.contains(where: \.isPersonal) else { return try schema(named: Value.name, "", fields) }

    let users = Schema("", "", fields).userFields.filter { $0.isRequired && !$0.isPersonal }.map(\.name)
    let named = Value.owners.map { sample[keyPath: $0].rawValue }
    let owners = named.isEmpty && users.count == 1 ? users : named
    guard (1...2).contains(owners.count), owners.allSatisfy(users.contains) else {
      throw Malformed(
        "It has Personal properties, so 'owners' must name one or two of its UserID properties.")
    }
    return try schema(named: Value.name, "", fields.map { owners.contains($0.name) ? $0.adding(.owner) : $0 })
  }
}

extension AdaptedEvent {
  init(cbor reader: inout ByteReader) throws {
    do { try self.init(decoding: &reader) } catch let refusal as Refusal {
      throw StoreError(
        .incompatible,
        "The log holds an event that \(Value.self) can no longer read. \(refusal.message) "
          + "Keep the old type with an 'upcast', and give the changed one a new 'version'.")
    }
  }
}

extension CodableEvent {
  static var adapter: any (Adapter & Foldable).Type { AdaptedEvent<Self>.self }

  /// It is read back, so that the first fold sees just what a replay will.
  func adapted() throws -> any Foldable { try AdaptedEvent<Self>(cbor: AdaptedEvent(self).bytes) }

  /// An upcast event is only folded, so it needs no bytes.
  fileprivate var unstored: any Foldable { AdaptedEvent(value: self, bytes: []) }
}

extension BookEvent {
  /// The type as the engine knows it; nil for one that is neither standard nor a `CodableEvent`.
  package static var storedType: (any Foldable.Type)? {
    self as? any Foldable.Type ?? (self as? any CodableEvent.Type)?.adapter
  }

  package func stored() throws -> any Foldable {
    guard let stored = try self as? any Foldable ?? (self as? any CodableEvent)?.adapted() else {
      throw Refusal.unlisted(Self.self)
    }
    return stored
  }
}
