import Foundation
import Synchronization

/// A socket that is bound and listens.
struct ListeningSocket {
  let descriptor: Int32
  /// The port, also where the system chose it.
  let port: Int

  init(host: String, port: Int) throws(StartFailure) {
    func failure(_ cause: UnsafePointer<CChar>) -> StartFailure {
      StartFailure(.refused, "Cannot listen on \(host), port \(port): \(String(cString: cause)).")
    }
    var hints = addrinfo()
    hints.ai_protocol = Int32(IPPROTO_TCP)
    var found: UnsafeMutablePointer<addrinfo>?
    let code = getaddrinfo(host, String(port), &hints, &found)
    guard code == 0, let place = found?.pointee else { throw failure(gai_strerror(code)) }
    defer { freeaddrinfo(found) }

    descriptor = socket(place.ai_family, place.ai_socktype, place.ai_protocol)
    var (on, length) = (Int32(1), place.ai_addrlen)
    guard descriptor >= 0, fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0,
      setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, socklen_t(MemoryLayout<Int32>.size)) == 0,
      bind(descriptor, place.ai_addr, length) == 0, listen(descriptor, .max) == 0,
      getsockname(descriptor, place.ai_addr, &length) == 0
    else { throw failure(strerror(errno)) }
    // The port is at the same offset in the addresses of both families.
    self.port = Int(UInt16(bigEndian: UnsafeRawPointer(place.ai_addr).load(as: sockaddr_in.self).sin_port))
  }
}

/// Direct operations on a client's socket, which are valid only while libmicrohttpd keeps the socket open.
struct ClientSocket: Hashable {
  private static let lingering = Atomic(0)

  let descriptor: Int32

  var hasHungUp: Bool {
    var byte: UInt8 = 0
    return isEnd(recv(descriptor, &byte, 1, Int32(MSG_PEEK | MSG_DONTWAIT)))
  }

  func cutOff() { shutdown(descriptor, Int32(SHUT_RDWR)) }

  /// Goes on discarding input for some seconds after the socket is closed. A client that is still sending would
  /// otherwise get a reset, in place of the answer that says why.
  func linger() {
    guard Self.lingering.load(ordering: .relaxed) < 64, case let copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0),
      copy >= 0
    else { return }
    Self.lingering.add(1, ordering: .relaxed)
    Thread.detachNewThread {
      discardInput(of: copy, until: .now + .seconds(5))
      close(copy)
      Self.lingering.subtract(1, ordering: .relaxed)
    }
  }
}

/// Reads and drops the input of a non-blocking descriptor, until it ends or the deadline passes.
///
/// This blocks its thread. A dispatch source would not, but on Linux libdispatch can crash when a source's
/// descriptor hangs up: see https://github.com/swiftlang/swift-corelibs-libdispatch/issues/949.
func discardInput(of descriptor: Int32, until deadline: ContinuousClock.Instant?) {
  var watched = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
  var chunk = [UInt8](repeating: 0, count: 1 << 16)
  while !isEnd(read(descriptor, &chunk, chunk.count)) {
    let left = deadline.map { Int32(ContinuousClock.now.duration(to: $0) / .milliseconds(1)) }
    if let left, left <= 0 { return }
    poll(&watched, 1, left ?? -1)
  }
}

private func isEnd(_ received: Int) -> Bool {
  received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR)
}

/// Lets the process open as many files as the system allows it, and says how many that is.
func raiseFileLimit() -> Int {
  #if os(Linux)
    let files = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
  #else
    let files = RLIMIT_NOFILE
  #endif
  var limit = rlimit()
  getrlimit(files, &limit)
  var raised = rlimit(rlim_cur: min(limit.rlim_max, 1 << 20), rlim_max: limit.rlim_max)
  return Int(clamping: setrlimit(files, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur)
}
