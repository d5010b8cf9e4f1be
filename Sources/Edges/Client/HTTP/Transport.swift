import Foundation
import Synchronization

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Sends requests over a `URLSession` that all books share, and streams each response in chunks.
///
/// It is the session's delegate, since Foundation on Linux has neither `bytes(for:)` nor per-task delegates.
final class Transport: NSObject, URLSessionDataDelegate, Sendable {
  struct Chunk: Sendable {
    let head: HTTPURLResponse
    let data: Data
  }

  typealias Chunks = AsyncThrowingStream<Chunk, any Error>

  private static let delegate = Transport()
  private static let session = {
    let configuration = URLSessionConfiguration.ephemeral
    (configuration.urlCache, configuration.httpCookieStorage) = (nil, nil)
    configuration.httpShouldSetCookies = false
    // Each open book's stream holds a connection.
    configuration.httpMaximumConnectionsPerHost = 64
    return URLSession(configuration: configuration, delegate: delegate, delegateQueue: nil)
  }()

  private let sinks = Mutex<[ObjectIdentifier: Chunks.Continuation]>([:])

  /// The last chunk is empty, so even a response without a body has a chunk. Leaving the loop cancels the
  /// request.
  static func start(_ request: URLRequest) -> Chunks {
    Chunks { sink in
      let task = session.dataTask(with: request)
      delegate.sinks.withLock { $0[ObjectIdentifier(task)] = sink }
      sink.onTermination = { if case .cancelled = $0 { task.cancel() } }
      task.resume()
    }
  }

  func urlSession(_ session: URLSession, dataTask task: URLSessionDataTask, didReceive data: Data) {
    guard let head = task.response as? HTTPURLResponse else { return }
    sinks.withLock { $0[ObjectIdentifier(task)] }?.yield(Chunk(head: head, data: data))
  }

  func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
    guard let sink = sinks.withLock({ $0.removeValue(forKey: ObjectIdentifier(task)) }) else { return }
    guard error == nil, let head = task.response as? HTTPURLResponse else {
      return sink.finish(throwing: Refusal.unreachable(error?.localizedDescription ?? "There was no answer."))
    }
    sink.yield(Chunk(head: head, data: Data()))
    sink.finish()
  }

  /// On Linux, a request whose reused connection has died is repeated without its body, and hangs. This
  /// callback is the only sign of that. Cancelling a task waits for the queue that runs this callback.
  func urlSession(
    _ session: URLSession, task: URLSessionTask,
    needNewBodyStream completionHandler: @escaping @Sendable (InputStream?) -> Void
  ) {
    completionHandler(nil)
    sinks.withLock { $0[ObjectIdentifier(task)] }?.finish(
      throwing: Refusal.unreachable("The connection was lost."))
    DispatchQueue.global().async { task.cancel() }
  }

  /// Refuses redirects. The server never sends one, and a captive portal that does must not get the token.
  func urlSession(
    _ session: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
    newRequest request: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
  ) {
    completionHandler(nil)
  }
}
