extension RemoteBook {
  /// The pages of a list, starting at the query's page. Each page is fetched when the loop reaches it.
  public func pages<Query: BookQuery, Item>(of query: Query)
    -> some AsyncSequence<ResultPage<Item>, any Error> & Sendable where Query.Result == ResultPage<Item>
  {
    Pages(book: self, query: query)
  }

  /// The items of a list, across all its pages. The query's `limit` is the size of a page.
  public func items<Query: BookQuery, Item>(of query: Query) -> some AsyncSequence<Item, any Error> & Sendable
  where Query.Result == ResultPage<Item> {
    Items(pages: Pages(book: self, query: query))
  }
}

private struct Pages<Query: BookQuery, Item: Sendable & Equatable>: AsyncSequence, AsyncIteratorProtocol,
  Sendable
where Query.Result == ResultPage<Item> {
  typealias Element = ResultPage<Item>

  let book: RemoteBook
  let query: Query
  var after: PageCursor?
  var hasEnded = false

  func makeAsyncIterator() -> Self { self }

  mutating func next() async throws -> ResultPage<Item>? {
    guard !hasEnded else { return nil }
    let call = try Call(query).setting("after", to: after.map { .string($0.description) })
    let page: ResultPage<Item> = try await book.ask(call, as: Query.codec.schema).result()
    (after, hasEnded) = (page.next, page.next == nil)
    return page
  }
}

private struct Items<Query: BookQuery, Item: Sendable & Equatable>: AsyncSequence, AsyncIteratorProtocol,
  Sendable
where Query.Result == ResultPage<Item> {
  typealias Element = Item

  var pages: Pages<Query, Item>
  var rest: ArraySlice<Item> = []

  func makeAsyncIterator() -> Self { self }

  mutating func next() async throws -> Item? {
    while rest.isEmpty, let page = try await pages.next() { rest = page.items[...] }
    return rest.popFirst()
  }
}
