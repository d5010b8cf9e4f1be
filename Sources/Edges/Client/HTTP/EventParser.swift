import Foundation

/// Parses server-sent events from chunks of any size. The server sends one line of data for each event.
struct EventParser {
  struct Event: Equatable {
    var name = ""
    var data: [UInt8] = []
  }

  private var line: [UInt8] = []
  private var event = Event()

  /// The events that this chunk completes.
  mutating func events(in chunk: Data) -> [Event] {
    var events: [Event] = []
    var rest = [UInt8](chunk)[...]
    while let end = rest.firstIndex(of: UInt8(ascii: "\n")) {
      line += rest[..<end]
      rest = rest[(end + 1)...]
      if line.last == UInt8(ascii: "\r") { line.removeLast() }
      if line.isEmpty {
        if !event.data.isEmpty { events.append(event) }
        event = Event()
      } else if let name = value(of: "event") {
        event.name = String(decoding: name, as: UTF8.self)
      } else if let data = value(of: "data") {
        event.data += data
      }
      line = []
    }
    line += rest
    return events
  }

  private func value(of field: String) -> ArraySlice<UInt8>? {
    guard line.starts(with: (field + ":").utf8) else { return nil }
    return line.dropFirst(field.utf8.count + 1).drop { $0 == UInt8(ascii: " ") }
  }
}
