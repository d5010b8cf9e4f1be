extension Shape {
  /// The value with three decimals in each timestamp, as over HTTP. Text fields are unchanged.
  package func paddingTimes(in json: JSON) -> JSON {
    switch (self, json) {
    case (.time, .string(let text)): .string(Timestamp(text)?.padded ?? text)
    case (.list(let element, _), .array(let items)): .array(items.map(element.paddingTimes))
    case (.map(_, let values), .object(let members)):
      .object(members.map { JSON.Member($0.name, values.paddingTimes(in: $0.value)) })
    case (.record(let schema), .object(let members)):
      .object(
        members.map { JSON.Member($0.name, schema[$0.name]?.shape.paddingTimes(in: $0.value) ?? $0.value) })
    default: json
    }
  }
}

extension ListedEvent {
  /// The shape of `json`, in just enough detail to locate its timestamps.
  package func shape(in catalog: Catalog) -> Shape {
    let data = catalog.event(named: type, version: version)?.schema
    let fields =
      [Field(1, "at", .time, ""), Field(2, "recordedAt", .time, "")]
      + (data.map { [Field(3, "data", .record($0), "")] } ?? [])
    return .record(Schema("event", "", fields))
  }
}
