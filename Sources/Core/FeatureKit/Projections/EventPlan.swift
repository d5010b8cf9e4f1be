/// One version of one type of event, and the folds that take it.
package class EventPlan {
  package final let schema: Schema
  package final let version: Int
  /// The numbers of the fields that name the users whose keys seal the event.
  package final let owners: [Int]
  /// The number of the field that names a new user.
  package final let enrolled: Int?
  package final let readers: EventReaders
  package final let isErasure: Bool

  fileprivate init(_ event: any Foldable.Type) {
    schema = event.schema
    version = event.version
    readers = event.readers
    isErasure = event == UserErased.self
    owners = schema.fields.filter { $0.traits.contains(.owner) }.map(\.number)
    enrolled = schema.fields.first { $0.traits.contains(.enrols) }?.number
  }

  package func decode(_ bytes: Bytes) throws -> any Foldable {
    preconditionFailure("Only typed plans are made.")
  }
}

package final class TypedEventPlan<Event: Foldable>: EventPlan {
  @exclusivity(unchecked) var folds: [(projection: Int, fold: (Event, Stamp, ViewState) throws -> Void)] = []

  init() { super.init(Event.self) }

  package override func decode(_ bytes: Bytes) throws -> any Foldable { try Event(cbor: bytes) }

  package func fold(_ event: Event, _ stamp: Stamp, into views: ViewState) throws {
    if let next = event.upcast { return try next.fold(stamp, into: views) }
    for (projection, fold) in folds where views.folded?.contains(projection) != false {
      do {
        try fold(event, stamp, views)
      } catch  where !(error is StoreError) {
        let name = views.catalog.projections[projection].name
        throw FoldFailure(projection: name, position: stamp.position, type: schema.name, cause: error)
      }
    }
  }
}

extension Foldable {
  package func fold(_ stamp: Stamp, into views: ViewState) throws {
    try views.catalog.plan(for: Self.self).fold(self, stamp, into: views)
  }
}
