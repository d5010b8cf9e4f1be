// The simulation's long mode, which Tools/simulate builds and runs.
import Foundation
import Tallybook
import TallybookSimulation

var (first, goal, options) = (UInt64.random(in: 1...1_000_000_000), 1_000_000, SimulationOptions())
var words = CommandLine.arguments.dropFirst()
while let word = words.popFirst() {
  switch (word, words.first.flatMap { UInt32($0) }) {
  case ("--seed", let number?): (first, words) = (UInt64(number), words.dropFirst())
  case ("--commands", let number?): (goal, words) = (Int(number), words.dropFirst())
  case ("--trace", _): options.trace = { FileHandle.standardOutput.write(Data("\($0)\n".utf8)) }
  default:
    print("Usage: Tools/simulate [--seed N] [--commands N] [--trace]")
    exit(2)
  }
}

var (seed, tally) = (first, SimulationTally())
repeat {
  // A trap can't say which seed it was.
  FileHandle.standardError.write(Data("\rseed \(seed), after \(tally.commands) commands ".utf8))
  do { tally.add(try History.run(seed: seed, options: options)) } catch {
    print("\n\(error)\nReplay it: Tools/simulate --seed \(seed) --commands 1 --trace")
    exit(1)
  }
  seed += 1
} while tally.commands < goal

let unreached = Catalog(Feature.standard).commands.keys.filter { tally.accepted[$0] == nil }.sorted()
print(
  """

  Seeds \(first) to \(seed - 1) passed: \(tally.commands) commands, of which \
  \(tally.accepted.values.reduce(0, +)) were accepted and \(tally.retries) repeated an accepted one.
  Reads between two commands of a batch: \(tally.concurrentReads).
  Erasures: \(tally.erasures). \(Upheaval.allCases.map { "\($0): \(tally.upheavals[$0] ?? 0)" }.joined(separator: ", ")).
  Never accepted: \(unreached.isEmpty ? "none" : unreached.joined(separator: ", ")).
  """)
