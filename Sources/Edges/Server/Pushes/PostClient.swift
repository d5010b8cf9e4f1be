import Foundation
import Synchronization
import Tallybook
import TallybookCCurl

/// Sends many POSTs at once, over connections that stay open between calls.
///
/// Sendable because its owner makes one call at a time.
final class PostClient: @unchecked Sendable {
  struct Post: Sendable {
    let url: String
    let headers: [String]
    let body: [UInt8]
  }

  struct Response: Sendable {
    let status: Int
    /// Nil unless the body is JSON.
    let json: JSON?
  }

  struct Failure: Error, CustomStringConvertible { let description: String }

  /// One POST while it is under way.
  private final class Transfer {
    var handle: UnsafeMutableRawPointer?
    var headers: UnsafeMutablePointer<curl_slist>?
    var body: [UInt8] = []
    var outcome: Result<Response, Failure> = .failure(Failure(description: "It was not sent."))
  }

  private static let seconds = 30
  private static let bodyLimit = 256 << 10
  /// The usual name for a file of certificate authorities to trust in the place of the system's.
  private static let authorities = ProcessInfo.processInfo.environment["SSL_CERT_FILE"]

  private let pool = tallybook_new_pool(8)
  private let isCancelled = Atomic(false)

  deinit { curl_multi_cleanup(pool) }

  /// Returns each request's result, in order. After a cancelled call, the client sends nothing more.
  func send(_ posts: [Post]) async throws -> [Result<Response, Failure>] {
    try await withTaskCancellationHandler {
      try await offPool { try self.perform(posts) }
    } onCancel: {
      isCancelled.store(true, ordering: .relaxed)
      curl_multi_wakeup(pool)
    }
  }

  private func perform(_ posts: [Post]) throws -> [Result<Response, Failure>] {
    let transfers = posts.map(start)
    defer {
      for transfer in transfers {
        curl_multi_remove_handle(pool, transfer.handle)
        curl_easy_cleanup(transfer.handle)
        curl_slist_free_all(transfer.headers)
      }
    }
    var running: Int32 = 0
    repeat {
      if isCancelled.load(ordering: .relaxed) { throw CancellationError() }
      guard curl_multi_perform(pool, &running) == CURLM_OK,
        running == 0 || curl_multi_poll(pool, nil, 0, 1000, nil) == CURLM_OK
      else { throw Failure(description: "libcurl has failed.") }
    } while running > 0

    var waiting: Int32 = 0
    while let done = curl_multi_info_read(pool, &waiting)?.pointee {
      guard let transfer = transfers.first(where: { $0.handle == done.easy_handle }) else { continue }
      let response = Response(
        status: tallybook_response_status(transfer.handle),
        json: transfer.body.withUnsafeBytes { try? JSON(parsing: $0) })
      transfer.outcome =
        done.data.result == CURLE_OK
        ? .success(response)
        : .failure(Failure(description: String(cString: curl_easy_strerror(done.data.result)) + "."))
    }
    return transfers.map(\.outcome)
  }

  private func start(_ post: Post) -> Transfer {
    let transfer = Transfer()
    for header in post.headers + ["Expect:"] {
      transfer.headers = curl_slist_append(transfer.headers, header)
    }
    transfer.handle = tallybook_new_post(
      post.url, "tally-server/\(tallybookVersion)", transfer.headers, post.body, post.body.count,
      Self.seconds,
      Self.authorities, URLComponents(string: post.url)?.isLoopback == true,
      { bytes, _, count, transfer in
        if let transfer = borrowed(transfer, as: Transfer.self), transfer.body.count < PostClient.bodyLimit {
          transfer.body += Bytes(start: bytes, count: count)
        }
        return count
      }, Unmanaged.passUnretained(transfer).toOpaque())
    curl_multi_add_handle(pool, transfer.handle)
    return transfer
  }
}

extension URLComponents {
  var isLoopback: Bool { ["127.0.0.1", "[::1]", "localhost"].contains(host) }
}
