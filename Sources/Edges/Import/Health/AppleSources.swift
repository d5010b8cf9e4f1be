import Foundation
import Tallybook

/// Gives each device and app a source of its own, so that a book merges their samples and never sums them.
struct AppleSources {
  struct Source {
    let name: String
    /// The source name that version 1.0 used for these samples, if it differs.
    let alias: String?
  }

  /// Sources by app and device, cached to avoid parsing the description for each of millions of records.
  private var known: [[String]: Source] = [:]

  mutating func source(of attributes: XMLAttributes) -> Source {
    let app = attributes["sourceName"] ?? attributes["source"] ?? ""
    var device = attributes["device"] ?? ""
    // A description starts with an address in memory, which differs from record to record.
    if device.hasPrefix("<<"), let comma = device.utf8.firstIndex(of: UInt8(ascii: ",")) {
      device = String(device[comma...])
    }
    if let source = known[[app, device]] { return source }
    let source = Source(app: app, device: device)
    if known.count < 1000 { known[[app, device]] = source }
    return source
  }
}

extension AppleSources.Source {
  fileprivate init(app: String, device: String) {
    func property(_ key: String) -> String? {
      let rest = device.firstRange(of: key + ":").map { device[$0.upperBound...] }
      return rest?.split(separator: ", ").first.map { String($0.prefix { $0 != ">" }.prefix(40)) }
    }
    let label = app.trimmed.isEmpty ? "health" : app.plain
    let kind = [device, app].lazy.compactMap { text -> DeviceKind? in
      text.contains("Watch") ? .watch : text.contains("Phone") ? .phone : DeviceKind(rawValue: text)
    }.first
    // Other makers' devices and apps may have names like Apple's.
    let isApples =
      property("manufacturer")?.hasPrefix("Apple")
      ?? (label == kind?.rawValue
        || ["Apple Watch", "iPhone", "model:Watch"].contains(where: (device + label).contains))
    // An app may pass on the samples of several devices, and fills in whichever of these it likes.
    let keys =
      isApples ? [property("hardware") == nil ? "model" : "hardware"] : ["name", "model", "hardware"]
    let details = keys.compactMap(property).reduce(into: [String]()) { if !$0.contains($1) { $0.append($1) } }
    let own = details.isEmpty ? label : "\(label.prefix(80)) (\(details.joined(separator: ", ")))"
    let name = if isApples, let kind { kind.source(named: own) } else { own }
    let former = kind?.rawValue ?? label
    self.init(name: name, alias: former == name ? nil : former)
  }
}
