/// One page of a list.
public struct ResultPage<Item: Sendable & Equatable>: Sendable, Equatable {
  /// The items of this page.
  public let items: [Item]
  /// How many items the whole list has.
  public let total: Int
  /// What to give as `after` for the next page; nil on the last.
  public let next: PageCursor?

  /// A page of these items.
  @inlinable
  public init(items: [Item], total: Int, next: PageCursor?) {
    self.items = items
    self.total = total
    self.next = next
  }
}

extension ResultPage: Codable where Item: Codable {
  private enum CodingKeys: CodingKey { case items, total, next }

  /// Decodes a page, whose `next` is null on the last.
  public init(from decoder: any Decoder) throws {
    let page = try decoder.container(keyedBy: CodingKeys.self)
    try self.init(
      items: page.decode([Item].self, forKey: .items), total: page.decode(Int.self, forKey: .total),
      next: page.decode(PageCursor?.self, forKey: .next))
  }

  /// Encodes the page, with null as the `next` of the last.
  public func encode(to encoder: any Encoder) throws {
    var page = encoder.container(keyedBy: CodingKeys.self)
    try page.encode(items, forKey: .items)
    try page.encode(total, forKey: .total)
    try page.encode(next, forKey: .next)
  }
}

extension ResultPage: CBORCoded, FieldCoded, JSONWritable, SchemaValue
where Item: SchemaValue & JSONWritable {
  package static var schema: Schema {
    Schema(
      "Page", "One page of a list.",
      [
        Field(
          1, "items", .list(.record(Item.schema), count: nil), traits: .required, "The items of this page."),
        Field(2, "total", .integer(nil), traits: .required, "How many items the whole list has."),
        Field(
          3, "next", .text(length: nil, bytes: nil), traits: [.required, .nullable],
          "The `after` for the next page."),
      ])
  }

  @usableFromInline package init(fields: inout FieldReader) throws {
    try self.init(items: fields.required(1), total: fields.required(2), next: fields.optional(3))
  }

  @usableFromInline package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, items, in: &writer)
    fields.put(2, total, in: &writer)
    fields.put(3, next, in: &writer)
    fields.finish(in: &writer)
  }

  @usableFromInline package func write(json output: inout ByteWriter) throws {
    var object = ObjectWriter(&output)
    try object.put("items", items, in: &output)
    try object.put("total", total, in: &output)
    try object.put("next", next, in: &output)
    object.finish(in: &output)
  }
}
