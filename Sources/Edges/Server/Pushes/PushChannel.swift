import Tallybook

/// A way to deliver pushes. Each channel has its own subscription, so an outage of one channel delays no
/// other.
protocol PushChannel: Sendable {
  /// The name of its subscription.
  var name: String { get }

  /// The requests that deliver a push, each with the devices that it is for.
  func requests(for push: PushMessage, at now: Timestamp) throws -> [(
    post: PostClient.Post, devices: [PushDevice]
  )]

  func verdict(on response: PostClient.Response, for devices: [PushDevice]) -> PushOutcome
}

/// The outcome of a push request. Reasons are logged, so they must hold no personal data.
enum PushOutcome {
  /// No retry is needed. The `dead` devices are permanently unreachable.
  case settled(dead: [PushDevice])
  /// This push can never be delivered.
  case undeliverable(String)
  /// This push failed, but other pushes may succeed. It is retried a few times.
  case failed(String)
  /// The service is unavailable, so all pushes wait.
  case blocked(String)
}

extension PushChannel {
  /// Delivers pushes until it is cancelled.
  func run(for book: Book, log: ServerLog) async throws {
    let client = PostClient()
    // For the batch that is being tried again: how often each request has failed, or nil once it is settled.
    var failures: [String: Int?] = [:]
    try await book.deliverPushes(as: name, inBatchesOf: 100) { pushes in
      let now = book.store.clock()
      let open = try pushes.flatMap { push in
        try requests(for: push, at: now).map {
          (key: "\(push.item.position) \(push.recipient) \($0.post.url)", post: $0.post, devices: $0.devices)
        }
      }
      .filter { failures[$0.key] != .some(nil) }

      var obstacle: String?
      for (request, outcome) in zip(open, try await client.send(open.map(\.post))) {
        let verdict =
          switch outcome {
          case .success(let response): self.verdict(on: response, for: request.devices)
          case .failure(let failure): PushOutcome.blocked(failure.description)
          }
        switch verdict {
        case .settled(let dead):
          failures.updateValue(nil, forKey: request.key)
          for device in dead { try await book.forget(device) }
        case .undeliverable(let reason):
          failures.updateValue(nil, forKey: request.key)
          log.note("\(name) drops a push: \(reason)")
        case .failed(let reason):
          let count = (failures[request.key].flatMap(\.self) ?? 0) + 1
          failures.updateValue(count < 3 ? count : nil, forKey: request.key)
          if count < 3 {
            obstacle = obstacle ?? reason
          } else {
            log.note("\(name) drops a push: \(reason)")
          }
        case .blocked(let reason): obstacle = reason
        }
      }
      guard let obstacle else {
        failures = [:]
        return
      }
      log.note("\(name) waits: \(obstacle)")
      throw PostClient.Failure(description: obstacle)
    }
  }
}

extension Book {
  fileprivate func forget(_ device: PushDevice) async throws {
    do { try await send(RemoveDevice(token: device.token), as: .operator) } catch let refusal as Refusal
      where refusal.code == .notFound
    {
      // The user has removed the device meanwhile.
    }
  }
}

extension Timestamp {
  /// Whole seconds since 1970.
  var seconds: Int { milliseconds / 1000 }
}
