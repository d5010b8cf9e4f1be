import TallybookOptions
import Testing

@Test(arguments: [
  ("--store a file", ["store=a"], ["file"]),
  ("--json file", ["json"], ["file"]),
  ("--text=--a=b", ["text=--a=b"], []),
  ("--points -5", ["points=-5"], []),
  ("--text --json", ["text", "json"], []),
  ("--mine false --mine file", ["mine=false", "mine=true"], ["file"]),
  ("-h - -- --json", ["help"], ["-", "--json"]),
])
func aLineIsSplitIntoOptionsAndOperands(line: String, options: [String], operands: [String]) {
  let arguments = Arguments(
    line.split(separator: " ").map(String.init), switches: ["json"], booleans: ["mine"])
  #expect(arguments.options.map { [$0.name, $0.value].compactMap(\.self).joined(separator: "=") } == options)
  #expect(arguments.operands == operands)
}

@Test(arguments: [
  ("--stor", "tally has no option '--stor'. Did you mean --store?"),
  ("--store", "Option --store needs a value."),
  ("--json=yes", "Option --json takes no value."),
])
func aMisusedOptionIsNamed(word: String, message: String) {
  let error = #expect(throws: UsageError.self) {
    try Arguments([word], switches: ["json"]).check(
      known: ["store", "json"], switches: ["json"], of: "tally")
  }
  #expect(error?.description == message)
}

@Test func aVariableGivesASwitch() throws {
  func isOn(_ text: String) throws -> Bool? {
    try EnvironmentOption("trust-proxy", in: ["TALLY_TRUST_PROXY": text])?.isOn
  }
  #expect(try ["Yes", "0", ""].map(isOn) == [true, false, nil])
  #expect(throws: UsageError.self) { try isOn("maybe") }
}
