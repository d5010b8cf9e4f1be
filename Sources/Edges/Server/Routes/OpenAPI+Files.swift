import Tallybook

extension FileRoute {
  /// Their paths in `/openapi.json`. Refusals are those of `#/components/responses`.
  static var descriptions: [JSON.Member] {
    let bytes: JSON = ["type": "string", "format": "binary"]
    let text: JSON = ["type": "string"]
    let uploaded: JSON = [
      "title": "UploadedPicture", "type": "object", "required": ["picture", "url"],
      "properties": [
        "picture": ["type": "string", "description": "Its id, which a `photo`, `image` or `banner` takes."],
        "url": ["type": "string", "description": "A signed URL, which those fields take too."],
      ],
    ]
    let key: JSON = [
      "name": "Idempotency-Key", "in": "header", "schema": Shape.id(of: "command").jsonSchema,
      "description": "Sending the same bytes again with it gives the same picture.",
    ]
    let id: JSON = [
      "name": "picture", "in": "path", "required": true, "schema": Shape.id(of: "picture").jsonSchema,
    ]
    let formats = ["image/jpeg", "image/png", "image/webp", "image/heic", "application/octet-stream"]
    let upload = Schema("upload", "Takes a JPEG, PNG, WebP or HEIC picture of up to 20 MiB.", [])

    return [
      path(
        uploadPath, "post", upload, with: [key],
        body: ["required": true, "content": content(bytes, as: formats)],
        gives: content(uploaded, as: ["application/json"])),
      path(
        PictureReference.path + "{picture}", "get", PictureHandler.schema, with: [id], isOpen: true,
        gives: content(bytes, as: ["image/jpeg", "image/png"])),
      path(
        "/v1/export", "get", UserDataRoutes.export, isOpen: true,
        gives: content(["type": "object", "additionalProperties": true], as: ["application/json"])),
      path("/v1/report", "get", UserDataRoutes.report, gives: content(text, as: ["text/html"])),
    ]
  }

  private static func path(
    _ path: String, _ method: String, _ schema: Schema, with others: [JSON] = [], isOpen: Bool = false,
    body: JSON? = nil, gives content: JSON
  ) -> JSON.Member {
    let parameters = schema.fields.map { field -> JSON in
      [
        "name": .string(field.name), "in": "query", "required": false, "description": .string(field.summary),
        "schema": field.shape.jsonSchema,
      ]
    }
    let refusals = Refusal.Code.allCases.sorted { $0.httpStatus < $1.httpStatus }.map {
      JSON.Member(String($0.httpStatus), ["$ref": "#/components/responses/\($0.rawValue)"])
    }
    let operation = JSON(present: [
      "operationId": .string(schema.name), "tags": ["server"], "summary": .string(schema.summary),
      "security": isOpen ? [[:], ["token": []]] : .none, "parameters": .array(others + parameters),
      "requestBody": body,
      "responses": .object(
        [JSON.Member("200", ["description": "Accepted.", "content": content])] + refusals),
    ])
    return JSON.Member(path, .object([JSON.Member(method, operation)]))
  }

  private static func content(_ schema: JSON, as types: [String]) -> JSON {
    .object(types.map { JSON.Member($0, ["schema": schema]) })
  }
}
