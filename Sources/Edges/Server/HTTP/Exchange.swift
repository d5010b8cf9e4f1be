import Synchronization
import Tallybook

/// One request, from its headers to the end of its response.
///
/// Sendable because other threads use it only while its connection is suspended, or through `response`.
final class Exchange: @unchecked Sendable {
  private(set) var request: HTTPRequest
  var isBeingAnswered = false { didSet { collectBody() } }
  /// Whether libmicrohttpd has yet to repeat its call for the headers, as it does after a suspension.
  var awaitsRepeatedHead = false
  private let answer = Mutex<HTTPResponse?>(nil)
  private let budget: UploadBudget
  private var sender = ""
  /// Set once the body is large. The budget then holds its bytes until they have all arrived.
  private var ticket: UploadBudget.Ticket?
  private var bodySize = 0
  private let bodyLimit: Int
  /// The size of the body according to the headers, or zero.
  private let announcedSize: Int

  init(_ head: HTTPRequest, budget: UploadBudget) {
    request = head
    let isPicture = head.isPictureUpload
    let bodyLimit = isPicture ? PictureConverter.byteLimit : Request.lineLimit
    (self.budget, self.bodyLimit) = (isPicture ? .pictures : budget, bodyLimit)
    announcedSize = head.headers["content-length"].map { Int($0) ?? .max } ?? 0
    if isRefusedUnread { request.fault = Refusal.bodyTooLong }
  }

  deinit { ticket.map(budget.release) }

  /// Whether its headers announce a body that is too long to read.
  var isRefusedUnread: Bool { announcedSize > bodyLimit }

  /// Whether the body may be large enough to count against its sender's share of the budget.
  var needsSender: Bool {
    guard request.fault == nil else { return false }
    return announcedSize > UploadBudget.freeBytes || request.headers["transfer-encoding"] != nil
  }

  /// Records the sender for the upload budget, or the error that refuses the request.
  func setSender(_ found: Result<String, any Error>) {
    do { sender = try found.get() } catch { refuse(error) }
  }

  var response: HTTPResponse? {
    get { answer.withLock { $0 } }
    set { answer.withLock { $0 = newValue } }
  }

  /// Adds to the body. After a fault the rest is read and dropped.
  func take(_ bytes: Bytes) {
    guard request.fault == nil else { return }
    bodySize += bytes.count
    guard bodySize <= bodyLimit else { return refuse(Refusal.bodyTooLong) }
    guard bodySize > UploadBudget.freeBytes else {
      request.body += bytes
      return
    }
    let ticket = ticket ?? budget.open(for: sender)
    self.ticket = ticket
    do {
      if !request.body.isEmpty {
        try exchange(&request.body, with: []).withUnsafeBytes { try budget.append($0, to: ticket) }
      }
      try budget.append(bytes, to: ticket)
    } catch { refuse(error) }
  }

  private func collectBody() {
    guard let ticket else { return }
    do { request.body = try budget.finish(ticket) } catch { refuse(error) }
  }

  private func refuse(_ error: any Error) {
    (request.fault, request.body) = (error, [])
    ticket.take().map(budget.release)
  }
}

extension HTTPRequest {
  /// Whether its body may be as large as a picture.
  var isPictureUpload: Bool { path == FileRoute.uploadPath && headers["authorization"] != nil }
}

extension Refusal {
  fileprivate static let bodyTooLong = tooLarge(
    "body_too_long", "A request's body may hold 1 MiB at most, and a picture from a user 20 MiB.")
}
