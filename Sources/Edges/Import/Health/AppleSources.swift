import Foundation
import Tallybook

/// Gives each device and app a source of its own, so that a book merges their samples and never sums them.
///
/// A book ranks the sources `watch` and `phone` above others. Those names go to the first Apple Watch and
/// iPhone that report a metric on a day, so a new watch takes the place of the old one.
struct AppleSources {
  private struct Seat: Hashable {
    let family: String
    let metric: HealthMetric
    let day: Int
  }

  private struct Origin {
    let name: String
    /// `watch`, `phone`, or else the name of the app.
    let family: String
    /// Whether it is Apple's watch or phone, and not only called like one.
    let isApples: Bool
  }

  private var holders: [Seat: String] = [:]
  /// By app and device, which spares taking their description apart for millions of records.
  private var origins: [[String]: Origin] = [:]

  /// The source of a record, and the other name under which an earlier import may have sent it.
  mutating func source(of attributes: XMLAttributes, _ metric: HealthMetric, at start: WrittenTime) -> (
    name: String, alias: String?
  ) {
    let origin = origin(
      app: attributes["sourceName"] ?? attributes["source"] ?? "", device: attributes["device"] ?? "")
    var isHolder = false
    if origin.isApples {
      let seat = Seat(family: origin.family, metric: metric, day: Zone.utc.date(at: start.moment()).ordinal)
      if holders[seat] == nil { holders[seat] = origin.name }
      isHolder = holders[seat] == origin.name
    }
    let (name, alias) = isHolder ? (origin.family, origin.name) : (origin.name, origin.family)
    return (name, alias == name ? nil : alias)
  }

  private mutating func origin(app: String, device: String) -> Origin {
    // A description starts with an address in memory, which differs from record to record.
    let described = device.utf8.firstIndex(of: UInt8(ascii: ",")).map { String(device[$0...]) } ?? device
    let device = device.hasPrefix("<<") ? described : device
    if let known = origins[[app, device]] { return known }

    func property(_ key: String) -> String? {
      let rest = device.firstRange(of: key + ":").map { device[$0.upperBound...] }
      return rest?.split(separator: ", ").first.map { String($0.prefix { $0 != ">" }.prefix(40)) }
    }
    let label = app.trimmed.isEmpty ? "health" : app.plain
    let family = [device, app].lazy.compactMap { text -> String? in
      text.contains("Watch") || text == "watch"
        ? "watch" : text.contains("Phone") || text == "phone" ? "phone" : nil
    }.first
    let maker = property("manufacturer")
    let isApples =
      maker?.hasPrefix("Apple")
      ?? (label == family
        || ["Apple Watch", "iPhone", "model:Watch"].contains(where: (device + label).contains))
    let model = (isApples ? property("hardware") : nil) ?? property("model")
    let origin = Origin(
      name: model.map { "\(label.prefix(80)) (\($0))" } ?? label, family: family ?? label,
      isApples: isApples && family != nil)
    if origins.count < 1000 { origins[[app, device]] = origin }
    return origin
  }
}
