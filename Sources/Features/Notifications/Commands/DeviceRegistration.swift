import TallybookAccounts
import TallybookFeatureKit

extension PushService {
  package static let apns: PushService = "apns"
  package static let apnsSandbox: PushService = "apns-sandbox"

  fileprivate var isApple: Bool { self == .apns || self == .apnsSandbox }
}

extension RegisterDevice {
  package static let access = Access.users

  /// The most devices per user. Beyond this, the user's oldest device is removed.
  private static let limit = 20

  package func decide(in context: DecisionContext) throws {
    let (user, service) = (try context.user(), serviceOrDefault)
    // The token becomes part of a URL at Apple's push service.
    guard !service.isApple || (token.utf8.count <= 512 && [UInt8](hex: token) != nil) else {
      throw Refusal.invalid("bad_value", "Field 'token' must be the bytes of an APNs token in hexadecimal.")
    }
    let token = service.isApple ? token.lowercased() : token
    let loginHash = login.map(Token.hash)
    guard try loginHash.map({ try context.login(withTokenHash: $0)?.user == user }) != false else {
      throw Refusal.notFound("unknown_login", "Field 'login' names no open login of the actor.")
    }

    var kept: [String] = []
    var isRegistered = false
    for old in try context.pushDevices.all(of: user) {
      let isOfThisLogin = old.loginHash == loginHash && old.device.service == service
      if old.device.token == token {
        isRegistered = isOfThisLogin
      } else if try (isOfThisLogin && loginHash != nil) || !context.isCurrent(old) {
        // A login belongs to one device, so the push service has replaced the login's old token.
        try context.emit(DeviceRemoved(user: user, token: old.device.token))
      } else {
        kept.append(old.device.token)
      }
    }
    guard !isRegistered else { return }
    for old in kept.dropLast(Self.limit - 1) { try context.emit(DeviceRemoved(user: user, token: old)) }
    if let other = try context.pushDevices.owner(of: token), other != user {
      try context.emit(DeviceRemoved(user: other, token: token))
    }
    try context.emit(DeviceRegistered(user: user, token: token, service: service, loginHash: loginHash))
  }
}

extension RemoveDevice {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // APNs tokens are stored in lower case.
    for token in [token, token.lowercased()] {
      guard let owner = try context.pushDevices.owner(of: token), context.speaks(for: owner) else { continue }
      return try context.emit(DeviceRemoved(user: owner, token: token))
    }
    throw Refusal.notFound("unknown_device", "Field 'token' names no device of the actor.")
  }
}
