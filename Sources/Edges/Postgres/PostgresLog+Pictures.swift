import Tallybook

/// The sealed bytes of pictures. Their keys are in the log, so an erasure needs no rewrite of this table.
extension PostgresLog {
  package func pictureIDs() throws -> [String] {
    try connected { session in
      guard try session.connection.hasPictures else { return [] }
      return try session.connection.run(
        "select id from tallybook.pictures where book = \(session.book) and octet_length(content) > 0"
      ).map { row in
        var row = row
        return row.text()
      }
    }
  }

  package func picture(_ id: String) throws -> [UInt8]? {
    try connected { session in
      guard try session.connection.hasPictures else { return nil }
      var row = try session.connection.run(
        "select content from tallybook.pictures where book = \(session.book) and id = \(id)"
      ).first
      return row?.bytes()
    }
  }

  package func save(picture: [UInt8], as id: String) throws {
    try connected { session in
      try session.connection.definePicturesIfMissing()
      try session.connection.run(
        """
        insert into tallybook.pictures values (\(session.book), \(id), \(picture))
        on conflict (book, id) do update set content = excluded.content
          where octet_length(excluded.content) = 0 and octet_length(pictures.content) > 0
        """)
    }
  }
}

extension Connection {
  static let pictureDefinitions: [Statement] = [
    """
    create table if not exists tallybook.pictures (
      book bigint not null references tallybook.books on delete cascade,
      id text not null,
      content bytea not null,
      primary key (book, id))
    """,
    "alter table tallybook.pictures alter content set storage external",
  ]

  fileprivate var hasPictures: Bool {
    get throws {
      try !run("select from pg_tables where schemaname = 'tallybook' and tablename = 'pictures'").isEmpty
    }
  }

  /// Creates the table of pictures, which databases created by version 1.0 lack.
  fileprivate func definePicturesIfMissing() throws {
    guard try !hasPictures else { return }
    guard try !run("select where has_schema_privilege('tallybook', 'create')").isEmpty else {
      throw DatabaseError(
        message: "it lacks the table tallybook.pictures, which only the tables' owner can make. "
          + "Upload one picture to a node that connects as that role")
    }
    try run(
      ["begin", "select pg_advisory_xact_lock(\(AdvisoryLock("tables", of: "").key))"]
        + Self.pictureDefinitions
        + ["commit"])
  }
}
