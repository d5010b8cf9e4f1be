import Tallybook

/// Counts requests, and writes Prometheus's text format.
final class Metrics: Sendable {
  struct Gauge {
    let name: String
    let help: String
    /// What follows the name on each line.
    let samples: [String]

    init(_ name: String, _ help: String, _ value: Int?) {
      (self.name, self.help, samples) = (name, help, value.map { [" \($0)"] } ?? [])
    }

    /// The label's values are ids, which need no escaping.
    init(_ name: String, _ help: String, by label: String, _ values: [(String, Int)]) {
      (self.name, self.help, samples) = (name, help, values.map { #"{\#(label)="\#($0)"} \#($1)"# })
    }
  }

  private struct RouteCounts {
    var byStatus: [Int: Int] = [:]
    /// How many took no longer than each of the bounds.
    var within = bounds.map { _ in 0 }
    var seconds = 0.0
  }

  private static let bounds = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, .infinity]

  private let byRoute = Locked<[String: RouteCounts]>([:])

  func count(_ route: String, status: Int, duration: Duration) {
    let seconds = duration / .seconds(1)
    func add(to tally: inout RouteCounts) {
      tally.byStatus[status, default: 0] += 1
      tally.seconds += seconds
      for (index, bound) in Self.bounds.enumerated() where seconds <= bound { tally.within[index] += 1 }
    }
    byRoute.withLock { add(to: &$0[route, default: RouteCounts()]) }
  }

  func text(position: Int, streams: Int, live: (answers: Int, runs: Int), gauges: [Gauge]) -> String {
    func family(_ name: String, _ type: String, _ help: String, _ samples: [String]) -> [String] {
      ["# HELP tallybook_\(name) \(help)", "# TYPE tallybook_\(name) \(type)"]
        + samples.map { "tallybook_\(name)\($0)" }
    }
    let routes = byRoute.withLock { $0 }.sorted { $0.key < $1.key }
    let requests = routes.flatMap { route, tally in
      tally.byStatus.sorted { $0.key < $1.key }.map { #"{route="\#(route)",status="\#($0)"} \#($1)"# }
    }
    let durations = routes.flatMap { route, tally -> [String] in
      let buckets = zip(Self.bounds, tally.within).map { bound, count in
        #"_bucket{route="\#(route)",le="\#(bound.isFinite ? String(bound) : "+Inf")"} \#(count)"#
      }
      let count = tally.byStatus.values.reduce(0, +)
      return buckets + [
        #"_sum{route="\#(route)"} \#(tally.seconds)"#, #"_count{route="\#(route)"} \#(count)"#,
      ]
    }
    let families = [
      family("requests_total", "counter", "Requests that were answered.", requests),
      family("request_seconds", "histogram", "The time from a whole request to its response.", durations),
      family("position", "gauge", "The position of the log's last event.", [" \(position)"]),
      family("live_streams", "gauge", "Open live streams.", [" \(streams)"]),
      family(
        "live_checks_total", "counter", "Times a stream was authorized and brought up to date.",
        [" \(live.answers)"]),
      family("live_queries_total", "counter", "Queries that were run for those checks.", [" \(live.runs)"]),
    ]
    return (families + gauges.map { family($0.name, "gauge", $0.help, $0.samples) }).joined().map {
      $0 + "\n"
    }.joined()
  }
}
