import Foundation
import Tallybook

/// Takes uploads, and serves pictures.
struct PictureHandler: Sendable {
  struct Settings {
    var quotaMiB = 100
    var seconds = 20
  }

  static let size = Field(
    1, "size", .choice(PictureSize.allCases.map(\.rawValue)), default: "\"full\"",
    "At most 160, 640 or 2,048 pixels on the longer side.")
  static let expires = Field(2, "expires", .integer(0...(1 << 53)), "As a signed URL has it.")
  static let signature = Field(3, "signature", .text(length: 1...64, bytes: nil), "As a signed URL has it.")
  static let schema = Schema(
    "picture", "A picture, for a signed URL or for a caller who may see where it is used.",
    [size, expires, signature])

  let storage: PictureStorage
  let converter: PictureConverter
  let quota: Int
  /// Decoding takes half of the cores at most.
  let decoders = WorkerPool("picture", count: max(1, ProcessInfo.processInfo.activeProcessorCount / 2))
  let uploads = KeyedLock()
  /// Separate from the budget for queries, so that a crowd loading pictures cannot use that budget up.
  let responses = ResponseBudget()

  /// Nil for a book without pictures.
  init?(_ store: Store, settings: Settings) {
    guard let storage = PictureStorage(of: store) else { return nil }
    (self.storage, converter, quota) = (
      storage, PictureConverter(seconds: settings.seconds), settings.quotaMiB << 20
    )
  }

  /// Keeps the files in step with the log, until it is cancelled.
  func keepFiles(log: ServerLog) async {
    var lastFailure: String?
    repeat {
      do {
        try await offPool { [storage] in
          try storage.sweep()
          try storage.fetch()
        }
        lastFailure = nil
      } catch {
        let failure = "The files of pictures are behind the log: \(error)"
        if exchange(&lastFailure, with: failure) != failure { log.note(failure) }
      }
    } while (try? await Task.sleep(for: .seconds(2))) != nil
  }
}

extension Service {
  /// `POST /v1/pictures`
  func upload(_ request: HTTPRequest, from principal: Principal, at handler: PictureHandler) async throws
    -> HTTPResponse
  {
    let user = try principal.user(of: "/v1/pictures")
    _ = try Schema("pictures", "", []).validated([Field]().members(from: request.arguments))
    try principal.check(key: request.idempotencyKey)
    try limits.charge(.init(.upload, user))
    let picture = try await handler.uploads.taking(for: principal.party) {
      let (sizes, digest) = try await withTaskExecutorPreference(handler.decoders) { @concurrent in
        if Client.current?.isGone == true { throw Refusal.clientGone }
        return (try handler.converter.sizes(of: request.body), Digest(of: request.body))
      }
      // Only the server knows the picture's size, so it sends the command itself, with an id that is scoped
      // to the user.
      let command = AddPicture(
        user: user, bytes: sizes.values.reduce(0) { $0 + $1.count }, digest: digest.description,
        quota: handler.quota)
      let id = request.idempotencyKey.map { "upload:" + "\(user) \($0)".blake2b.prefix(48) }
      let added: PictureID
      do { added = try await book.send(command, as: .operator, id: id).result.picture } catch let refusal
        as Refusal
      {
        throw store.queries.reworded(refusal, for: principal.caller)
      }
      return try await offPool { [store] in
        guard let picture = try store.read(as: Envelope(.operator), { try $0.pictures[added] }) else {
          throw Refusal.unknown(added)
        }
        try handler.storage.write(sizes, as: picture.sealed)
        return picture
      }
    }
    return HTTPResponse([
      "picture": .string(picture.id.rawValue), "url": .string(links.url(of: picture.reference)),
    ])
  }

  /// `GET /v1/pictures/ID`
  func picture(_ id: PictureID, _ request: HTTPRequest, from principal: Principal, at handler: PictureHandler)
    async throws
    -> HTTPResponse
  {
    var members = PictureHandler.schema.fields.members(from: request.arguments)
    _ = try PictureHandler.schema.validated(members)
    let size = try members.take(PictureHandler.size, as: String.self).flatMap(PictureSize.init) ?? .full
    let expires = try members.take(PictureHandler.expires, as: Int.self) ?? 0
    let signature = try members.take(PictureHandler.signature, as: String.self)
    guard signature != nil || principal.caller != .anonymous else {
      throw Refusal.loginRequired(for: "/v1/pictures")
    }
    guard id.rawValue.isID else { throw Refusal.unknown(id) }

    func lookUp() throws -> Picture? { try store.read(as: Envelope(.anonymous)) { try $0.pictures[id] } }
    var found = try lookUp()
    if found == nil, store.node != nil {
      // Another node may have accepted the upload a moment ago.
      await waitingForDatabase { [store] in store.follower?.refresh() }
      found = try lookUp()
    }
    guard let picture = found else { throw Refusal.unknown(id) }
    let isSigned = signature.map { links.isGood($0, expires: expires, for: picture) } == true
    if !isSigned {
      guard principal.caller != .anonymous else {
        throw Refusal.forbidden(
          "bad_signature", "This URL has expired, or is not whole. Ask its query again.")
      }
      let isVisible = try await fairness.query(for: principal) {
        try store.read(as: Envelope(principal.caller)) { try PictureUses($0).isVisible(picture) }
      }
      guard isVisible else { throw Refusal.unknown(id) }
    }

    // A studio's audience shares an address, and each of them loads every picture.
    let party = "\(principal.party) \(isSigned ? id.rawValue : "")"
    try handler.responses.checkRoom(for: party)
    guard let bytes = try handler.storage.read(picture.sealed, in: size) else { throw Refusal.unknown(id) }
    var response = HTTPResponse(.bytes(bytes), type: bytes.pictureType)
    if isSigned {
      response.caching = "private, max-age=\(max(0, expires - store.clock().seconds)), immutable"
    }
    return try handler.responses.counting(response, for: party, mayRefuse: false)
  }
}
