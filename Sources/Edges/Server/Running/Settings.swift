import Foundation
import Tallybook
import TallybookOptions

/// All that the command line and the environment can set.
struct Settings: Sendable {
  var store = "tally.store"
  var backup: String?
  var auditSeconds = 86_400
  var metricsTokenHash: String?
  var host = "127.0.0.1"
  var port = 8080
  var proxies: [IPAddress.Network] = []
  var crossOrigin = CrossOrigin()
  var mailer = Mailer()
  var pushes = PushSettings()
  var pictures = PictureHandler.Settings()
  var providers: [IdentityProvider.Settings] = []
  var rates = Dictionary(uniqueKeysWithValues: Limit.allCases.map { ($0, $0.standard) })
  var connections = Daemon.Limits()
  var streamsPerUser = 32
  var hashers = min(4, ProcessInfo.processInfo.activeProcessorCount)
  var freshLoginSeconds = 600
  var logsRequests = false

  /// Reads the command line, and takes each missing option from the environment.
  init(_ arguments: Arguments, environment: [String: String]) throws(StartFailure) {
    do {
      try arguments.check(known: Flag.all.map(\.bareName), switches: Flag.switches, of: "The server")
      if let extra = arguments.operands.first {
        throw UsageError("\(extra.quoted) is not expected. See --help.")
      }
      for flag in Flag.all where !arguments.has(flag.bareName) {
        guard let option = EnvironmentOption(flag.bareName, in: environment),
          try flag.value != nil || option.isOn
        else { continue }
        for word in flag.isRepeatable ? option.words : [option.text] {
          try set(flag, to: word, from: option.variable)
        }
      }
      for (name, value) in arguments.options {
        for flag in Flag.all where flag.bareName == name {
          try set(flag, to: value, from: "Option \(flag.name)")
        }
      }
      try mailer.checkOptions()
    } catch {
      throw StartFailure(.usage, "\(error)")
    }
  }

  /// The message never repeats the value, which may be a secret.
  private mutating func set(_ flag: Flag, to value: String?, from source: String) throws {
    guard value != "", (try? flag.apply(&self, value ?? "")) != nil else {
      throw UsageError("\(source) takes \(flag.value ?? "no value"). \(flag.summary)")
    }
  }
}

extension Flag {
  static let switches = Set(all.filter { $0.value == nil }.map(\.bareName) + ["help", "version"])
}

/// An error that keeps the server from starting.
struct StartFailure: Error {
  /// The exit status, as `tally` has it.
  enum Status: Int32 {
    case refused = 1
    case usage = 2
    case store = 3
  }

  let status: Status
  let message: String

  init(_ status: Status, _ message: String) { (self.status, self.message) = (status, message) }
}
