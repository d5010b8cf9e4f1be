import Foundation
import Tallybook

/// Where pushes go. By default nowhere.
struct PushSettings: Sendable {
  private struct InvalidValue: Error {}

  private var apple: (signer: APNsSigner, topic: String)?
  private var appleOrigins: [PushService: String] = [
    .apns: "https://api.push.apple.com", .apnsSandbox: "https://api.sandbox.push.apple.com",
  ]
  private var webhook: (url: String, secret: [UInt8])?

  /// Reads `KEY_FILE,KEY_ID,TEAM_ID,BUNDLE_ID`.
  mutating func setAPNs(_ text: String) throws {
    let parts = text.split(separator: ",").map(String.init)
    guard parts.count == 4, parts[1].isID, parts[2].isID,
      parts[3].allSatisfy({ String($0).isID }),
      let signer = APNsSigner(keyFile: parts[0], keyID: parts[1], team: parts[2])
    else { throw InvalidValue() }
    apple = (signer, parts[3])
  }

  /// Reads the origin of both environments, or `PRODUCTION,SANDBOX`.
  mutating func setAPNsOrigins(_ text: String) throws {
    let origins = text.split(separator: ",").map(String.init)
    guard (1...2).contains(origins.count),
      origins.map({ URLComponents(string: $0) }).allSatisfy({
        $0?.scheme == "https" && $0?.host?.isEmpty == false && $0?.path == ""
      })
    else { throw InvalidValue() }
    appleOrigins = [.apns: origins[0], .apnsSandbox: origins[origins.count - 1]]
  }

  /// Reads `URL,SECRET_FILE`. Pushes are personal, so plain HTTP is for this machine alone.
  mutating func setWebhook(_ text: String) throws {
    guard let comma = text.lastIndex(of: ","), case let address = String(text[..<comma]),
      let url = URLComponents(string: address, encodingInvalidCharacters: false), url.host?.isEmpty == false,
      url.scheme == "https" || (url.scheme == "http" && url.isLoopback),
      let secret = PushWebhook.secret(inFile: String(text[comma...].dropFirst()))
    else { throw InvalidValue() }
    webhook = (address, secret)
  }

  /// Delivers pushes until it is cancelled. It returns at once if there is nothing to deliver them to.
  func deliver(for book: Book, log: ServerLog) async {
    guard book.store.catalog.commands[RegisterDevice.schema.name] != nil else { return }
    var channels: [any PushChannel] = []
    if let apple {
      channels += appleOrigins.map { APNs(service: $0, origin: $1, topic: apple.topic, signer: apple.signer) }
    }
    if let webhook {
      let served = apple == nil ? [] : Array(appleOrigins.keys)
      channels.append(
        PushWebhook(
          url: webhook.url, secret: webhook.secret, served: served, storeID: book.store.events.storeID))
    }
    await withDiscardingTaskGroup { group in
      for channel in channels {
        group.addTask {
          repeat {
            do { try await channel.run(for: book, log: log) } catch {
              if !Task.isCancelled { log.note("\(channel.name) has stopped for a minute: \(error)") }
            }
          } while (try? await Task.sleep(for: .seconds(60))) != nil
        }
      }
    }
  }
}
