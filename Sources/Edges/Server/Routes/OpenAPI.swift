import Tallybook

/// The routes in OpenAPI 3.1, from the schemas that also check each request.
///
/// To describe another route, add an `operation` to `others`. Write its schemas in place, with a `title` if you
/// care what they are called: `Components` names them, and moves them to `components`.
struct OpenAPI {
  private let endpoints: [Endpoint]
  private let events: [EventType]
  private let names: TypeNames
  private let catalog: Catalog

  init(_ endpoints: Endpoints, of catalog: Catalog) {
    self.endpoints = endpoints.all.filter { !$0.access.isOperatorsAlone }
    self.catalog = catalog
    events = catalog.vocabularies.filter { ["health", "focus"].contains($0.name) }.flatMap(\.events)
    names = TypeNames(catalog)
  }

  var document: JSON {
    var components = Components(names)
    let responses = Refusal.Code.allCases.map {
      JSON.Member($0.rawValue, components.naming(in: Self.response(for: $0), after: "Refusal", isSent: false))
    }
    let others = (others + FileRoute.descriptions).filter {
      Route(path: $0.name)?.isOffered(by: catalog) != false
    }
    let routes =
      endpoints.flatMap { $0.isCommand ? [command($0)] : [query($0), live($0)] } + others
    let paths = routes.map { JSON.Member($0.name, components.naming(inPath: $0.value)) }
    return [
      "openapi": "3.1.0",
      "info": ["title": "Tallybook", "version": "1", "description": "The commands and queries of one book."],
      "security": [["token": []]],
      "paths": .object(paths),
      "components": [
        "securitySchemes": [
          "token": [
            "type": "http", "scheme": "bearer", "description": "From login.open, guest.join or display.add.",
          ]
        ],
        "schemas": components.schemas,
        "responses": .object(responses),
      ],
    ]
  }

  private func command(_ endpoint: Endpoint) -> JSON.Member {
    let key: JSON = [
      "name": "Idempotency-Key", "in": "header", "schema": Shape.id(of: "command").jsonSchema,
      "description": "Sending the command again with it changes nothing. Without a login, a random UUID.",
    ]
    let fields = Self.fields(of: endpoint, titled: names.of(endpoint))
    return operation(
      "post", "/v1/commands/" + endpoint.name, id: endpoint.name, of: endpoint, parameters: [key],
      body: [
        "required": .boolean(endpoint.fields.contains(where: \.isRequired)), "content": Self.content(fields),
      ],
      gives: Self.content(Self.answer(of: endpoint)))
  }

  private func query(_ endpoint: Endpoint) -> JSON.Member {
    operation(
      "get", "/v1/queries/" + endpoint.name, id: "query." + endpoint.name, of: endpoint,
      parameters: endpoint.fields.map(Self.parameter),
      gives: Self.content(Self.answer(of: endpoint)))
  }

  private func live(_ endpoint: Endpoint) -> JSON.Member {
    let events = "Each event's data is a result line of the query. A refusal is the last."
    return operation(
      "get", "/v1/live/" + endpoint.name, id: "live." + endpoint.name, of: endpoint,
      parameters: endpoint.fields.map(Self.parameter),
      gives: Self.sequence("text/event-stream", of: Self.answer(of: endpoint), events))
  }

  private var others: [JSON.Member] {
    let time = Shape.time.jsonSchema
    return [
      batch, liveQueries,
      operation(
        "get", "/v1/changes", id: "changes", summary: ChangeFeed.schema.summary,
        parameters: ChangeFeed.schema.fields.map(Self.parameter), gives: Self.content(Self.line(changes))),
      operation(
        "get", "/v1/status", id: "status", summary: "How the store stands, for admins.",
        gives: Self.content(Self.status)),
      operation(
        "get", "/metrics", id: "metrics", summary: "Counters for Prometheus, for staff or the metrics token.",
        gives: Self.text("text/plain", "Prometheus's text format.")),
      operation(
        "get", "/healthz", id: "healthz", summary: "Whether queries work, and the server's clock.",
        isOpen: true,
        gives: Self.content(Self.object(["ok": ["const": true], "time": time]))),
      operation(
        "get", "/readyz", id: "readyz", summary: "Whether commands work too.", isOpen: true,
        gives: Self.content(Self.object(["ok": ["const": true], "time": time]))),
      operation(
        "get", "/", id: "page", summary: "The show page.", isOpen: true,
        gives: Self.text("text/html", "The page.")),
    ] + controlRoom
  }

  private var controlRoom: [JSON.Member] {
    let rows = Self.object(["rows": ["type": "array", "items": ["type": "string"]]])
    let pastBoard = endpoints.filter { $0.name == "leaderboard" }.map { board in
      operation(
        "get", "/v1/past/leaderboard", id: "past.leaderboard",
        summary: "A board other than health and focus as it stood at an earlier moment, for admins.",
        parameters: ([PastBoards.asOf] + board.schema.fields).map(Self.parameter),
        gives: Self.content(Self.line(board.result.map { Shape.record($0).jsonSchema })))
    }
    return pastBoard + [
      operation(
        "get", "/v1/qr-code", id: "qr-code", summary: QRCode.schema.summary,
        parameters: QRCode.schema.fields.map(Self.parameter),
        gives: Self.content(Self.object(["ok": ["const": true], "result": rows]))),
      operation(
        "get", "/admin", id: "control-room", summary: "The control room.", isOpen: true,
        gives: Self.text("text/html", "The page.")),
    ]
  }

  private var batch: JSON.Member {
    let line: JSON = ["title": "BatchLine", "oneOf": [lines(ofCommands: true), lines(ofCommands: false)]]
    return operation(
      "post", "/v1/batch", id: "batch", summary: "Runs up to 1,000 commands and queries in order.",
      body: [
        // With a second type of content, openapi-python-client 0.29 writes code that does not run.
        "required": true, "content": Self.content(["type": "array", "items": line]),
        "description": "The items may also be sent one on each line, as application/x-ndjson.",
      ],
      gives: Self.either(
        Self.content(["type": "array", "items": Self.anyLine]),
        Self.sequence("application/x-ndjson", of: Self.anyLine, "A result line for each.")))
  }

  private var liveQueries: JSON.Member {
    let events = "Each event has a query's `id` as its name, and a result line as its data."
    let queries: JSON = ["type": "array", "items": lines(ofCommands: false), "minItems": 1]
    return operation(
      "post", "/v1/live", id: "live", summary: "Follows several queries on one stream.",
      body: ["required": true, "content": Self.content(queries)],
      gives: Self.sequence("text/event-stream", of: Self.anyLine, events))
  }

  /// Every command, or every query, as a line that names it.
  private func lines(ofCommands: Bool) -> JSON {
    let tag = ofCommands ? "command" : "query"
    let lines = endpoints.filter { $0.isCommand == ofCommands }.map { endpoint in
      let name = Field(30, tag, .choice([endpoint.name]), traits: .required, "Its name.")
      return Self.fields(of: endpoint, titled: names.of(endpoint) + "Line", after: [name, RequestLine.id])
    }
    return Self.union(ofCommands ? "CommandLine" : "QueryLine", of: lines, by: tag)
  }

  /// A later release has more types of event, and the log may hold older versions of these.
  private var changes: JSON {
    func change(_ title: String, type: JSON, version: JSON, data: JSON) -> JSON {
      let time = Shape.time.jsonSchema
      return Self.object(
        [
          "position": ["type": "integer"], "type": type, "version": version, "at": time, "recordedAt": time,
          "actor": ["type": ["string", "null"]], "data": data,
        ], title: title)
    }
    let latest = events.filter { event in
      !event.schema.userFields.isEmpty
        && !events.contains { $0.schema.name == event.schema.name && $0.version > event.version }
    }
    let known = latest.map { event in
      let data = Schema("\(event.type)", event.schema.summary, event.schema.fields)
      return change(
        data.name + "Change", type: ["const": .string(event.schema.name)],
        version: ["const": JSON(event.version)], data: Shape.record(data).jsonSchema)
    }
    let other = change(
      "OtherChange", type: ["type": "string"], version: ["type": "integer"], data: ["type": "object"])
    let item: JSON = ["title": "Change", "anyOf": [Self.union("KnownChange", of: known, by: "type"), other]]
    return Self.object(
      [
        "items": ["type": "array", "items": known.isEmpty ? other : item], "total": ["type": "integer"],
        "next": ["type": ["string", "null"]], "cursor": ["type": "string"],
      ], title: "ChangePage")
  }

  private func operation(
    _ method: String, _ path: String, id: String, of endpoint: Endpoint? = nil, summary: String? = nil,
    isOpen: Bool = false, parameters: [JSON] = [], body: JSON? = nil, gives content: JSON
  ) -> JSON.Member {
    let refusals = Refusal.Code.allCases.sorted { $0.httpStatus < $1.httpStatus }.map {
      JSON.Member(String($0.httpStatus), ["$ref": "#/components/responses/\($0.rawValue)"])
    }
    let operation = JSON(present: [
      "operationId": .string(id), "tags": [.string(endpoint?.feature ?? "server")],
      "summary": (summary ?? endpoint?.schema.summary).map(JSON.string),
      "description": endpoint.map { "For \($0.access.description)." },
      "security": isOpen || endpoint?.access.admitsAnonymous == true ? [[:], ["token": []]] : .none,
      "parameters": .array(parameters), "requestBody": body,
      "responses": .object(
        [JSON.Member("200", ["description": "Accepted.", "content": content])] + refusals),
    ])
    return JSON.Member(path, .object([JSON.Member(method, operation)]))
  }

  private static func parameter(_ field: Field) -> JSON {
    [
      "name": .string(field.name), "in": "query", "required": .boolean(field.isRequired),
      "description": .string(field.summary), "schema": field.shape.jsonSchema,
    ]
  }

  private static func fields(of endpoint: Endpoint, titled title: String, after others: [Field] = []) -> JSON
  {
    let fields = endpoint.fields.map(\.asSent)
    return Shape.record(Schema(title, endpoint.schema.summary, others + fields)).jsonSchema
  }

  private static func answer(of endpoint: Endpoint) -> JSON {
    line(endpoint.result.map { Shape.record($0).jsonSchema })
  }

  private static func line(_ result: JSON?) -> JSON {
    object(
      [
        "ok": ["const": true], "position": ["type": "integer", "description": "Absent without a login."],
        "duplicate": ["const": true], "result": result ?? ["type": "object"],
      ], optional: ["position", "duplicate"], title: "Answer")
  }

  private static let anyLine = object(
    [
      "ok": ["type": "boolean"], "position": ["type": "integer"], "duplicate": ["const": true],
      "result": ["type": "object", "description": "What the command's or query's own route gives."],
      "line": ["type": "integer", "description": "Which line of a batch was refused, from 1."],
      "error": error,
    ], optional: ["position", "duplicate", "result", "line", "error"], title: "ResultLine")

  private static let refusal = object(["ok": ["const": false], "error": error], title: "Refusal")

  private static let error = object(
    [
      "code": [
        "title": "RefusalCode", "type": "string",
        "enum": .array(Refusal.Code.allCases.map { .string($0.rawValue) }),
      ], "reason": ["type": "string"], "message": ["type": "string"],
    ], title: "RefusalDetails")

  private static func response(for code: Refusal.Code) -> JSON {
    let wait: JSON = ["Retry-After": ["required": true, "schema": ["type": "integer"]]]
    return JSON(present: [
      "description": "Refused as \(code.rawValue).", "headers": code == .rateLimited ? wait : .none,
      "content": content(refusal),
    ])
  }

  private static func object(_ properties: JSON, optional: [String] = [], title: String? = nil) -> JSON {
    let required = properties.members?.map(\.name).filter { !optional.contains($0) } ?? []
    return JSON(present: [
      "title": title.map(JSON.string), "type": "object", "properties": properties,
      "required": .array(required.map(JSON.string)),
    ])
  }

  /// One of several objects, which a property with a constant value tells apart.
  private static func union(_ title: String, of objects: [JSON], by property: String) -> JSON {
    ["title": .string(title), "oneOf": .array(objects), "discriminator": ["propertyName": .string(property)]]
  }

  private static func either(_ contents: JSON...) -> JSON { .object(contents.flatMap { $0.members ?? [] }) }

  /// Text that holds one value after another. OpenAPI 3.1 has no keyword for their schema.
  private static func sequence(_ type: String, of item: JSON, _ description: String) -> JSON {
    let text: JSON = ["type": "string", "description": .string(description)]
    return .object([JSON.Member(type, ["schema": text, "x-itemSchema": item])])
  }

  private static func content(_ schema: JSON, type: String = "application/json") -> JSON {
    .object([JSON.Member(type, ["schema": schema])])
  }

  private static func text(_ type: String, _ description: String) -> JSON {
    content(["type": "string", "description": .string(description)], type: type)
  }
}

extension Field {
  /// In a request, null means the same as leaving the field out.
  fileprivate var asSent: Field {
    Field(
      number, name, shape.asSent, traits: isRequired ? traits : traits.union(.nullable),
      default: defaultValue,
      summary)
  }
}

extension Shape {
  fileprivate var asSent: Shape {
    switch self {
    case .list(let element, let count): .list(element.asSent, count: count)
    case .map(let keys, let values): .map(keys: keys, values: values.asSent)
    case .record(let schema):
      .record(Schema(schema.name + "Input", schema.summary, schema.fields.map(\.asSent)))
    default: self
    }
  }
}

extension Access {
  fileprivate var isOperatorsAlone: Bool { description == Access.operator.description }
}

/// `GET /openapi.json`. The document is written when it is first asked for, so that the server starts quickly.
actor OpenAPIRoute {
  private let endpoints: Endpoints
  private let catalog: Catalog
  private(set) lazy var response = HTTPResponse(OpenAPI(endpoints, of: catalog).document)

  init(_ endpoints: Endpoints, of catalog: Catalog) { (self.endpoints, self.catalog) = (endpoints, catalog) }
}
