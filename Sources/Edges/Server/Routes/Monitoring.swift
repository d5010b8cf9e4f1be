import Tallybook

/// `GET /v1/status` and `GET /metrics`.
extension Service {
  func status(_ request: HTTPRequest, from address: IPAddress) async throws -> HTTPResponse {
    _ = try await admit(request, from: address, to: "/v1/status", for: .admins)
    let status = try await book.admin.status()
    func time(_ time: Timestamp?) -> JSON { time.map { .string($0.padded) } ?? .null }
    let json: JSON = [
      "position": JSON(status.position), "bytes": JSON(status.bytes),
      "problems": .array((status.problems + tasks.problems).map(JSON.string)),
      "mailWaiting": JSON(try waitingMail()),
      "purgePending": .boolean(status.pendingErasures > 0), "lastBackup": time(status.lastBackup),
      "lastAudit": time(status.lastAudit),
    ]
    return HTTPResponse(json)
  }

  /// With the metrics token this reads no views, so it still answers when the views are lost.
  func metrics(_ request: HTTPRequest, from address: IPAddress) async throws -> HTTPResponse {
    let token = request.headers["authorization"]?.withBytes(Principal.bearerToken)
    if settings.metricsTokenHash == nil || token.map(Token.hash) != settings.metricsTokenHash {
      _ = try await admit(request, from: address, to: "/metrics", for: .staff)
    }
    let status = try? await book.admin.status()
    let text = metrics.text(
      position: try store.position, streams: streams.count, live: book.liveQueryHub.work,
      gauges: gauges(of: status))
    return HTTPResponse(.bytes(Array(text.utf8)), type: "text/plain; version=0.0.4; charset=utf-8")
  }

  /// Unknown values are left out. A missing status counts as a problem.
  private func gauges(of status: BookStatus?) -> [Metrics.Gauge] {
    typealias Gauge = Metrics.Gauge
    func age(_ time: Timestamp?) -> Int? {
      time.map { max(0, store.clock().milliseconds - $0.milliseconds) / 1000 }
    }
    let subscriptions = status?.subscriptions ?? []
    return [
      Gauge(
        "problems", "Problems that need an operator.", (status?.problems.count ?? 1) + tasks.problems.count),
      Gauge("store_bytes", "The size of the store.", status?.bytes),
      Gauge("disk_free_bytes", "The room that is left on the store's disk.", store.folder.freeSpace),
      Gauge("mail_waiting", "Mail in the outbox.", try? waitingMail()),
      Gauge("purge_pending", "Erasures that wait for their purge.", status?.pendingErasures),
      Gauge(
        "backup_age_seconds", "The time since a backup last had all of the log.", age(status?.lastBackup)),
      Gauge(
        "audit_age_seconds", "The time since the log and the views were audited.", age(status?.lastAudit)),
      Gauge(
        "subscription_lag_events", "Events that a subscription has yet to pass.", by: "subscription",
        subscriptions.map { ($0.name, $0.behind) }),
      Gauge(
        "subscription_failing", "Whether a subscription is failing.", by: "subscription",
        subscriptions.map { ($0.name, $0.isFailing ? 1 : 0) }),
    ]
  }

  private func waitingMail() throws -> Int {
    guard store.catalog.queries[OutboxQuery.schema.name] != nil else { return 0 }
    return try book.query(OutboxQuery(limit: 1), as: .operator).total
  }
}

extension OpenAPI {
  static let status: JSON = {
    let (count, time): (JSON, JSON) = (
      ["type": "integer"], ["type": ["string", "null"], "format": "date-time"]
    )
    let properties: JSON = [
      "position": count, "bytes": count, "problems": ["type": "array", "items": ["type": "string"]],
      "mailWaiting": count, "purgePending": ["type": "boolean"], "lastBackup": time, "lastAudit": time,
    ]
    let names = properties.members?.map { JSON.string($0.name) } ?? []
    return ["type": "object", "properties": properties, "required": .array(names)]
  }()
}
