import Foundation
import Tallybook
import TallybookCSodium

/// Hands each push to the operator's own relay, signed as the Standard Webhooks specification says.
struct PushWebhook: PushChannel {
  let name = "push-webhook"
  let url: String
  let secret: [UInt8]
  /// The push services that the server contacts directly.
  let served: [PushService]
  /// Keeps the ids of two books apart at one relay.
  let storeID: String

  /// The key in a file that holds `whsec_` and 24 to 64 bytes in base 64; nil for any other.
  static func secret(inFile path: String) -> [UInt8]? {
    guard let text = try? String(contentsOfFile: path, encoding: .utf8), text.hasPrefix("whsec_"),
      let key = Data(base64Encoded: text.dropFirst(6).trimmingCharacters(in: .whitespacesAndNewlines))
    else { return nil }
    return (24...64).contains(key.count) ? Array(key) : nil
  }

  /// A user without devices gets a request too, since some services look up devices by user id.
  func requests(for push: PushMessage, at now: Timestamp) throws -> [(
    post: PostClient.Post, devices: [PushDevice]
  )] {
    let devices = push.devices.filter { !served.contains($0.service) }
    let event: JSON = [
      "type": "notification.created", "timestamp": .string(push.item.at.padded),
      "data": [
        "user": .string(push.recipient.rawValue), "notification": try Self.json(of: push.item),
        "unread": JSON(push.unread),
        "expires": .string(push.expires.padded), "devices": .array(try devices.map { try Self.json(of: $0) }),
      ],
    ]
    let body = event.bytes
    // The id includes the time, so that a position reused after a restore gets a different id.
    let id = "msg_" + "\(storeID) \(push.item.position) \(push.item.at) \(push.recipient)".blake2b.prefix(32)
    let headers = [
      "content-type: application/json", "webhook-id: \(id)", "webhook-timestamp: \(now.seconds)",
      "webhook-signature: v1,\(signature(of: Array("\(id).\(now.seconds).".utf8) + body))",
    ]
    return [(PostClient.Post(url: url, headers: headers, body: body), devices)]
  }

  func verdict(on response: PostClient.Response, for devices: [PushDevice]) -> PushOutcome {
    let said = "The webhook answered \(response.status)."
    switch response.status {
    case 200..<300:
      let dead = response.json?["dead"]?.elements ?? []
      return .settled(dead: devices.filter { dead.contains(.string($0.token)) })
    // One member's device may be the cause, and must not hold up everybody's pushes.
    case 400, 413, 422, 500: return .failed(said)
    default: return .blocked(said)
    }
  }

  /// With three decimals in each time, as in every response of the server.
  private static func json<Value: SchemaValue>(of value: Value) throws -> JSON {
    Shape.record(Value.schema).paddingTimes(in: try value.json())
  }

  private func signature(of message: [UInt8]) -> String {
    var state = crypto_auth_hmacsha256_state()
    var code = [UInt8](repeating: 0, count: crypto_auth_hmacsha256_bytes())
    crypto_auth_hmacsha256_init(&state, secret, secret.count)
    crypto_auth_hmacsha256_update(&state, message, UInt64(message.count))
    crypto_auth_hmacsha256_final(&state, &code)
    return Data(code).base64EncodedString()
  }
}
