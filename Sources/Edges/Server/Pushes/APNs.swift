import Tallybook

/// One environment of the Apple Push Notification service.
struct APNs: PushChannel {
  private static let payloadLimit = 4096

  let service: PushService
  let origin: String
  /// The app's bundle id.
  let topic: String
  let signer: APNsSigner

  var name: String { "push-\(service)" }

  func requests(for push: PushMessage, at now: Timestamp) throws -> [(
    post: PostClient.Post, devices: [PushDevice]
  )] {
    let devices = push.devices.filter { $0.service == service }
    guard !devices.isEmpty else { return [] }
    let headers = [
      "authorization: bearer \(try signer.token(at: now))", "apns-topic: \(topic)", "apns-push-type: alert",
      "apns-priority: 10", "apns-expiration: \(push.expires.seconds)",
      // The collapse id makes a push that is sent twice appear only once.
      "apns-collapse-id: \(push.item.position)", "content-type: application/json",
    ]
    let payload = Self.payload(of: push)
    return devices.map {
      (PostClient.Post(url: "\(origin)/3/device/\($0.token)", headers: headers, body: payload), [$0])
    }
  }

  func verdict(on response: PostClient.Response, for devices: [PushDevice]) -> PushOutcome {
    let reason = response.json?["reason"]?.string.flatMap { $0.isID ? $0 : nil } ?? "no reason"
    let said = "APNs answered \(response.status), \(reason)."
    switch (response.status, reason) {
    case (200, _): return .settled(dead: [])
    case (410, _):
      // A device token that the app registered again after this time is still valid.
      let since = response.json?["timestamp"]?.integer ?? .max
      return .settled(dead: devices.filter { $0.registeredAt.milliseconds <= since })
    case (400, "BadDeviceToken"): return .settled(dead: devices)
    case (403, "ExpiredProviderToken"):
      signer.discardToken()
      return .blocked(said)
    case (400, "DeviceTokenNotForTopic"), (403, "Forbidden"), (413, _): return .undeliverable(said)
    case (400, "BadTopic"), (400, "TopicDisallowed"), (403, _), (429, "TooManyProviderTokenUpdates"),
      (500..., _):
      return .blocked(said)
    default: return .failed(said)
    }
  }

  /// A long announcement is cut to fit. The inbox has all of it.
  private static func payload(of push: PushMessage) -> [UInt8] {
    let item = push.item
    func payload(_ text: String) -> [UInt8] {
      JSON(present: [
        "aps": [
          "alert": ["body": .string(text)], "badge": JSON(push.unread), "sound": "default",
          "thread-id": .string(item.kind.rawValue),
        ],
        "kind": .string(item.kind.rawValue), "position": JSON(item.position),
        "user": item.user.map { .string($0.rawValue) }, "subject": item.subject.map(JSON.string),
      ]).bytes
    }
    var (text, bytes) = (item.text[...], payload(item.text))
    while bytes.count > payloadLimit {
      text = text.prefix(text.count * 7 / 8)
      bytes = payload(String(text) + "…")
    }
    return bytes
  }
}
