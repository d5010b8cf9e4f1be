import Foundation
import Synchronization
import Tallybook
import TallybookCMicroHTTP

/// One of libmicrohttpd's connections.
///
/// Sendable because other threads use it only while it is suspended, and the daemon does not close it then.
struct Connection: @unchecked Sendable {
  private static let waitingToResume = Mutex<[Connection]>([])
  private static let resumingThread = DispatchQueue(label: "tallybook.resume")

  private let handle: OpaquePointer?

  init(_ handle: OpaquePointer?) { self.handle = handle }

  var socket: ClientSocket {
    ClientSocket(descriptor: tallybook_socket(handle))
  }

  /// Call this only from the daemon's own callbacks.
  func suspend() { MHD_suspend_connection(handle) }

  func resume() { MHD_resume_connection(handle) }

  /// Resumes the connection from another thread, in a batch with the other waiting connections.
  ///
  /// After each resume, libmicrohttpd walks all suspended connections under the lock that the next resume
  /// needs. Without batching, only a few connections would be resumed for each walk.
  func resumeSoon() {
    let isFirst = Self.waitingToResume.withLock { waiting in
      waiting.append(self)
      return waiting.count == 1
    }
    guard isFirst else { return }
    Self.resumingThread.async {
      for connection in Self.waitingToResume.withLock({ exchange(&$0, with: []) }) { connection.resume() }
    }
  }

  /// The request without its body.
  func head(method: String, path: String) -> HTTPRequest {
    var request = HTTPRequest(
      method: method, path: path, peer: IPAddress(tallybook_peer(handle)), socket: socket)
    visit(tallybook_headers) { request.headers.add($0, $1) }
    visit(tallybook_arguments) { name, value in
      if let name = String(utf8: name), let value = String(utf8: value) {
        if !name.isEmpty || !value.isEmpty { request.arguments.append((name, value)) }
      } else {
        request.fault = Refusal.invalid("bad_encoding", "The query string must be UTF-8.")
      }
    }
    return request
  }

  func queue(_ response: HTTPResponse) -> MHD_Result {
    guard let native = native(response.body) else { return tallybook_hang_up }
    defer { MHD_destroy_response(native) }
    for (name, value) in response.headers {
      // Passing a string as a pointer would copy it to the heap.
      _ = name.withCString { name in value.withCString { MHD_add_response_header(native, name, $0) } }
    }
    return MHD_queue_response(handle, UInt32(response.status), native)
  }

  private func native(_ body: HTTPResponse.Body) -> OpaquePointer? {
    switch body {
    case .bytes(let bytes):
      return bytes.withUnsafeBytes {
        MHD_create_response_from_buffer(
          $0.count, UnsafeMutableRawPointer(mutating: $0.baseAddress), tallybook_copy)
      }
    case .file(let file):
      // libmicrohttpd closes the descriptor that it is given.
      guard let size = try? file.offset() else { return nil }
      return MHD_create_response_from_fd64(size, fcntl(file.fileDescriptor, F_DUPFD_CLOEXEC, 0))
    case .events(let stream):
      stream.attach(to: self)
      return MHD_create_response_from_callback(
        tallybook_size_unknown, 1024,
        { stream, _, buffer, size in
          borrowed(stream, as: EventStream.self)?
            .read(into: UnsafeMutableRawBufferPointer(start: buffer, count: size))
            ?? tallybook_end_of_stream
        }, Unmanaged.passRetained(stream).toOpaque(),
        { stream in stream.map({ Unmanaged<EventStream>.fromOpaque($0) })?.release() })
    }
  }

  private func visit(_ kind: MHD_ValueKind, _ body: (Bytes, Bytes) -> Void) {
    typealias Body = (Bytes, Bytes) -> Void
    withoutActuallyEscaping(body) { body in
      withUnsafePointer(to: body) { pointer in
        _ = MHD_get_connection_values_n(
          handle, kind,
          { body, _, name, nameSize, value, valueSize in
            body?.assumingMemoryBound(to: Body.self).pointee(
              Bytes(start: name, count: nameSize), Bytes(start: value, count: valueSize))
            return tallybook_go_on
          }, UnsafeMutableRawPointer(mutating: pointer))
      }
    }
  }
}
