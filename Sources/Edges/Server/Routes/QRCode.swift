import Tallybook
import TallybookCQREncode

/// `GET /v1/qr-code`: the squares of a QR code, which a page draws at any size.
enum QRCode {
  static let text = Field(
    1, "text", .text(length: 1...512, bytes: 512), traits: .required, "What the code says.")
  static let schema = Schema(
    "qr-code", "A text as a QR code: its rows, with a 1 for each dark square.", [text])

  static func response(to request: HTTPRequest, from principal: Principal) throws -> HTTPResponse {
    guard principal.bearer != nil else { throw Refusal.loginRequired(for: "/v1/qr-code") }
    var members = schema.fields.members(from: request.arguments)
    _ = try schema.validated(members)
    let rows = try rows(saying: members.take(text, as: String.self) ?? "")
    return HTTPResponse(["ok": true, "result": ["rows": .array(rows.map(JSON.string))]])
  }

  private static func rows(saying text: String) throws -> [String] {
    let bytes = Array(text.utf8)
    guard let code = QRcode_encodeData(Int32(bytes.count), bytes, 0, QR_ECLEVEL_M) else {
      throw Refusal(.unavailable, reason: "failed", message: "There is no memory for a QR code.")
    }
    defer { QRcode_free(code) }
    let width = Int(code.pointee.width)
    // Only the lowest bit is the square's colour. The other bits say what the square is for.
    return (0..<width).map { y in
      String((0..<width).map { x -> Character in code.pointee.data[y * width + x] & 1 == 1 ? "1" : "0" })
    }
  }
}
