/// One version of one type of event as the engine sees it, whether it is generated or `Codable`.
package struct EventType: Sendable {
  package let type: any BookEvent.Type
  package let schema: Schema
  package let version: Int
  /// Why the type is invalid, so that no book can use it.
  var mistake: String?
  /// Nil for a generated event. `Tools/surface` checks those schemas for breaking changes instead.
  var shape: EventShape?
  /// The declared type of a `Codable` event's `upcast`.
  var upcastTarget: Any.Type?
  var readers = EventReaders.parties
  /// The event's Swift type, if the event suspends a user or ends a suspension.
  var suspending: (any Foldable.Type)?
  /// Each catalog has a plan of its own, since a plan collects folds.
  let makePlan: @Sendable (EventType) -> EventPlan
}

/// One version of one type of event in a catalog, and the folds that take it.
package class EventPlan {
  package final let type: any BookEvent.Type
  package final let schema: Schema
  package final let version: Int
  /// The numbers of the fields that name the users whose keys seal the event.
  package final let owners: [Int]
  /// The number of the field that names a new user.
  package final let enrolled: Int?
  /// The numbers of all fields that name a user.
  final let userFields: [Int]
  package final let readers: EventReaders
  package final let isErasure: Bool
  /// Nil for a generated event.
  package final let shape: EventShape?
  final let upcastTarget: Any.Type?
  /// Whether a `Codable` event has a later version, which folds receive instead. The catalog sets this.
  @exclusivity(unchecked) final var isSuperseded = false

  fileprivate init(_ event: EventType) {
    (type, schema, version, readers) = (event.type, event.schema, event.version, event.readers)
    (shape, upcastTarget) = (event.shape, event.upcastTarget)
    isErasure = event.type == UserErased.self
    owners = event.schema.owners
    enrolled = event.schema.fields.first { $0.traits.contains(.enrols) }?.number
    userFields = event.schema.userFields.map(\.number)
  }

  /// - Parameter personal: The decrypted personal fields; nil if `clear` is the whole event.
  package func decode(_ clear: Bytes, personal: Bytes? = nil) throws -> any BookEvent {
    preconditionFailure("Only typed plans are made.")
  }
}

/// This class runs unspecialized, so it keeps `Event` out of arrays, tuples and optionals. Swift would look
/// up the metadata of each such type at run time, for every event.
package final class TypedEventPlan<Event: BookEvent>: EventPlan {
  typealias Apply = (Event, Stamp, ViewState) throws -> Void

  /// A link in the list of folds.
  private final class Fold {
    let projection: Int
    let apply: Apply
    @exclusivity(unchecked) var next: Fold?

    init(projection: Int, apply: @escaping Apply) {
      self.projection = projection
      self.apply = apply
    }
  }

  @exclusivity(unchecked) private var firstFold: Fold?
  private var lastFold: Fold?
  /// For a version that is no longer written, the same event in the next version.
  let upcast: (Event) -> (any BookEvent)?
  /// Encodes the event. Returns the event as a replay will read it, if that may differ from the given event.
  package let encode: (Event, inout EncodedEvent) throws -> (any BookEvent)?
  private let read: (Bytes, Bytes?) throws -> Event

  init(
    _ type: EventType, upcast: @escaping (Event) -> (any BookEvent)?,
    encode: @escaping (Event, inout EncodedEvent) throws -> (any BookEvent)?,
    decode: @escaping (_ clear: Bytes, _ personal: Bytes?) throws -> Event
  ) {
    self.upcast = upcast
    self.encode = encode
    read = decode
    super.init(type)
  }

  package override func decode(_ clear: Bytes, personal: Bytes?) throws -> any BookEvent {
    try read(clear, personal)
  }

  /// Adds a fold, which runs after the existing folds.
  func addFold(of projection: Int, _ apply: @escaping Apply) {
    let fold = Fold(projection: projection, apply: apply)
    if let lastFold { lastFold.next = fold } else { firstFold = fold }
    lastFold = fold
  }

  package func fold(_ event: Event, _ stamp: Stamp, into views: ViewState) throws {
    if let next = upcast(event) { return try next.fold(stamp, into: views) }
    // An upcast may return nil only for an event whose personal properties were erased.
    if isSuperseded, !stamp.isBlank { throw notUpcast(at: stamp.position) }
    var pending = firstFold
    while let fold = pending {
      pending = fold.next
      guard views.folded?.contains(fold.projection) != false else { continue }
      do {
        try fold.apply(event, stamp, views)
      } catch  where !(error is StoreError) {
        let name = views.catalog.projections[fold.projection].name
        throw FoldFailure(projection: name, position: stamp.position, type: schema.name, cause: error)
      }
    }
  }
}

extension BookEvent {
  package func fold(_ stamp: Stamp, into views: ViewState) throws {
    guard let plan = views.catalog.plan(for: Self.self) else {
      throw StoreError(
        .incompatible, "An event is upcast to \(Self.self), which no feature lists among its events.")
    }
    try plan.fold(self, stamp, into: views)
  }

  /// The same event in the latest version of its type.
  package func latest(in catalog: Catalog) -> any BookEvent {
    catalog.plan(for: Self.self)?.upcast(self)?.latest(in: catalog) ?? self
  }
}
