// swift-tools-version: 6.3
import PackageDescription

/// A module under `Sources/`. Names carry a prefix, since they are global in a user's build.
func module(_ name: String, at path: String, uses dependencies: [String] = []) -> Target {
  .target(
    name: "Tallybook" + name, dependencies: dependencies.map { .target(name: "Tallybook" + $0) },
    path: "Sources/" + path)
}

/// A feature's commands, queries, results and events as plain data, which need no C library.
func messages(_ name: String, uses others: [String] = []) -> Target {
  module(name + "Messages", at: "Messages/" + name, uses: (["Core"] + others).map { $0 + "Messages" })
}

/// A feature's rules, folds and answers. It folds the events of the `folding` features without using their code.
func feature(_ name: String, uses features: [String] = [], folding others: [String] = []) -> Target {
  module(
    name, at: "Features/" + name, uses: ["FeatureKit"] + ([name] + others).map { $0 + "Messages" } + features)
}

let standardFeatures = [
  "Accounts", "Feeds", "Focus", "Friends", "Health", "Leaderboards", "Notifications", "Overview", "Places",
  "Quizzes", "Shows",
]

/// The core alone, and the core with each feature.
let parts: [Product] =
  [.library(name: "TallybookCore", targets: ["TallybookCore"])]
  + standardFeatures.map { "Tallybook" + $0 }.map { .library(name: $0, targets: ["TallybookCore", $0]) }

func edge(_ name: String, uses others: [String] = []) -> Target {
  module(name, at: "Edges/" + name, uses: [""] + others)
}

func library(_ name: String, pkgConfig: String, apt: String, brew: String) -> Target {
  .systemLibrary(
    name: "Tallybook" + name, path: "Sources/System/" + name, pkgConfig: pkgConfig,
    providers: [.apt([apt]), .brew([brew])])
}

/// The tests of one layer below the engine.
func layerTests(_ name: String) -> Target {
  .testTarget(name: name + "Tests", dependencies: ["TallybookCoreTestSupport"], path: "Tests/Core/" + name)
}

/// The fuzz targets are ordinary tests, and for `Tools/fuzz` a program that libFuzzer drives.
var fuzzing: Target {
  let uses: [Target.Dependency] = ["TallybookSimulation", "TallybookCLI", "TallybookServer"]
  return Context.environment["TALLYBOOK_FUZZ"] == nil
    ? .testTarget(name: "FuzzTests", dependencies: uses, path: "Tests/Fuzz", exclude: ["Findings", "Driver"])
    : .executableTarget(name: "fuzz", dependencies: uses, path: "Tests/Fuzz", exclude: ["Findings", "Brief"])
}

/// Names that look alike are found by the ICU that Foundation carries.
var accounts: Target {
  let target = feature("Accounts")
  target.linkerSettings = [.linkedLibrary("_FoundationICU")]
  return target
}

/// Places is compiled without `package` access, which proves that the public API is enough for a feature.
var places: Target {
  .target(
    name: "TallybookPlaces", dependencies: feature("Places", uses: ["Accounts"]).dependencies,
    path: "Sources/Features/Places", packageAccess: false)
}

/// The pages' files are compiled in, so that the server stays one file that can be moved.
var server: Target {
  func embedded(_ names: String, _ type: String, in folder: String) -> [Resource] {
    names.split(separator: " ").map { .embedInCode("Page/\(folder)/\($0).\(type)") }
  }
  let target = edge(
    "Server",
    uses: ["Options", "Postgres", "Report", "CMicroHTTP", "CCrypto", "CCurl", "CSodium", "CQREncode"])
  target.resources = [
    [.embedInCode("Page/page.html"), .embedInCode("Page/Scripts/main.js")],
    embedded("theme controls pieces question lists finale phone screen room", "css", in: "Styles"),
    embedded(
      "elements pictures words spanish notices clock requests streams memory", "js", in: "Scripts/Base"),
    embedded("forms countdown outcome choices question wall comments board", "js", in: "Scripts/Parts"),
    embedded("sponsors finale qr", "js", in: "Scripts/Parts"),
    embedded("account password guest join tabs about menu phone screen", "js", in: "Scripts/Views"),
    embedded("data widgets shows setup editor importing onair grading", "js", in: "Scripts/ControlRoom"),
    embedded("moderation results people boards health room", "js", in: "Scripts/ControlRoom"),
  ].flatMap { $0 }
  return target
}

/// The apps' side of HTTP. It uses the messages alone, and so links no C library.
var client: Target {
  let features = "Feeds Friends Leaderboards Notifications Overview Places".split(separator: " ")
  return module("Client", at: "Edges/Client", uses: features.map { $0 + "Messages" })
}

let package = Package(
  name: "Tallybook",
  platforms: [.macOS(.v15), .iOS(.v18), .watchOS(.v11), .tvOS(.v18), .visionOS(.v2)],
  products: parts + [
    .library(name: "Tallybook", targets: ["Tallybook"]),
    .library(name: "TallybookClient", targets: ["TallybookClient"]),
    .library(name: "TallybookImport", targets: ["TallybookImport"]),
    .library(name: "TallybookPostgres", targets: ["TallybookPostgres"]),
    .library(name: "TallybookCLI", targets: ["TallybookCLI"]),
    .library(name: "TallybookServer", targets: ["TallybookServer"]),
    .library(name: "TallybookTesting", targets: ["TallybookTesting"]),
    .executable(name: "tally", targets: ["tally"]),
    .executable(name: "tally-server", targets: ["tally-server"]),
  ],
  targets: [
    library("CLMDB", pkgConfig: "lmdb", apt: "liblmdb-dev", brew: "lmdb"),
    library("CSodium", pkgConfig: "libsodium", apt: "libsodium-dev", brew: "libsodium"),
    library("CExpat", pkgConfig: "expat", apt: "libexpat1-dev", brew: "expat"),
    library("CArchive", pkgConfig: "libarchive", apt: "libarchive-dev", brew: "libarchive"),
    library("CZlib", pkgConfig: "zlib", apt: "zlib1g-dev", brew: "zlib"),
    library("CGumbo", pkgConfig: "gumbo", apt: "libgumbo-dev", brew: "gumbo-parser"),
    library("CMicroHTTP", pkgConfig: "libmicrohttpd", apt: "libmicrohttpd-dev", brew: "libmicrohttpd"),
    library("CCrypto", pkgConfig: "libcrypto", apt: "libssl-dev", brew: "openssl@3"),
    library("CCurl", pkgConfig: "libcurl", apt: "libcurl4-openssl-dev", brew: "curl"),
    library("CQREncode", pkgConfig: "libqrencode", apt: "libqrencode-dev", brew: "qrencode"),
    library("CPostgres", pkgConfig: "libpq", apt: "libpq-dev", brew: "libpq"),
    library("CSQLite", pkgConfig: "sqlite3", apt: "libsqlite3-dev", brew: "sqlite"),

    module("Values", at: "Core/Values"),
    module("Coding", at: "Core/Coding", uses: ["Values"]),
    module("Crypto", at: "Core/Crypto", uses: ["Coding", "CSodium"]),
    module("Storage", at: "Core/Storage", uses: ["Coding", "CLMDB"]),
    module("Log", at: "Core/Log", uses: ["Storage", "Crypto"]),
    module("FeatureKit", at: "Core/FeatureKit", uses: ["Storage", "Crypto", "CoreMessages"]),
    module("Engine", at: "Core/Engine", uses: ["FeatureKit", "Log"]),
    module("Admin", at: "Core/Admin", uses: ["Engine"]),
    module("Core", at: "TallybookCore", uses: ["Admin"]),

    module("CoreMessages", at: "Messages/Core", uses: ["Coding"]),
    messages("Accounts"),
    messages("Feeds", uses: ["Accounts", "Shows"]),
    messages("Focus"),
    messages("Friends", uses: ["Accounts"]),
    messages("Health", uses: ["Accounts"]),
    messages("Leaderboards", uses: ["Quizzes", "Shows"]),
    messages("Notifications", uses: ["Shows"]),
    messages("Overview", uses: ["Accounts", "Focus", "Health", "Notifications", "Quizzes"]),
    messages("Places"),
    messages("Quizzes", uses: ["Shows"]),
    messages("Shows", uses: ["Accounts"]),

    accounts,
    feature("Friends", uses: ["Accounts"]),
    feature("Shows", uses: ["Accounts"]),
    feature("Feeds", uses: ["Friends", "Shows"]),
    feature("Quizzes", uses: ["Shows"]),
    feature("Health", uses: ["Friends"]),
    feature("Focus", uses: ["Accounts"]),
    places,
    feature("Leaderboards", uses: ["Friends", "Quizzes"], folding: ["Feeds"]),
    feature("Notifications", uses: ["Shows"], folding: ["Feeds", "Focus", "Friends", "Leaderboards"]),
    feature("Overview", uses: ["Focus", "Health", "Leaderboards"]),
    module("", at: "Tallybook", uses: ["Core"] + standardFeatures),

    module("CoreTesting", at: "Edges/Testing/Core", uses: ["Core"]),
    module("Testing", at: "Edges/Testing/Standard", uses: ["", "CoreTesting"]),
    edge("Import", uses: ["CExpat", "CArchive", "CZlib", "CGumbo"]),
    edge("Postgres", uses: ["CPostgres"]),
    module("Options", at: "Edges/Options", uses: ["Values"]),
    edge("Report"),
    edge("CLI", uses: ["Options", "Import", "Postgres", "Report", "CSQLite"]),
    .executableTarget(name: "tally", dependencies: ["TallybookCLI"], path: "Sources/Edges/tally"),
    server,
    // A request is allocated on one thread and freed on another, which glibc is slow at.
    .executableTarget(
      name: "tally-server", dependencies: ["TallybookServer"], path: "Sources/Edges/tally-server",
      linkerSettings: [.linkedLibrary("jemalloc", .when(platforms: [.linux]))]),

    .target(
      name: "TallybookCoreTestSupport", dependencies: ["TallybookCoreTesting"], path: "Tests/Support/Core"),
    .target(
      name: "TallybookTestSupport", dependencies: ["TallybookCoreTestSupport", "TallybookTesting"],
      path: "Tests/Support/Standard"),
    .target(
      name: "TallybookSimulation", dependencies: ["TallybookTestSupport"], path: "Tests/Simulation",
      exclude: ["Runner"]),
    .executableTarget(
      name: "simulate", dependencies: ["TallybookSimulation"], path: "Tests/Simulation/Runner"),
    client,
    .executableTarget(name: "habits", dependencies: ["TallybookClient"], path: "Tools/Habits"),
    .testTarget(
      name: "ClientTests", dependencies: ["TallybookClient", "tally", "tally-server"],
      path: "Tests/Edges/Client"),
    .executableTarget(name: "senders", dependencies: ["Tallybook"], path: "Tools/Benchmark/Senders"),
    .executableTarget(
      name: "twins", dependencies: ["TallybookEngine", "TallybookAccounts", "TallybookHealthMessages"],
      path: "Tools/Benchmark/Twins"),
    .executableTarget(
      name: "extended-server", dependencies: ["TallybookServer"], path: "Tests/Edges/Server/Extended"),
    fuzzing,
    layerTests("Values"),
    layerTests("Coding"),
    layerTests("Crypto"),
    layerTests("Storage"),
    layerTests("Log"),
    .testTarget(
      name: "CoreTests", dependencies: ["TallybookCoreTestSupport"], path: "Tests/Core",
      exclude: ["Values", "Coding", "Crypto", "Storage", "Log"]),
    .testTarget(
      name: "TallybookTests", dependencies: ["TallybookSimulation", "TallybookImport"],
      path: "Tests/Tallybook"),
    .testTarget(
      name: "FeatureTests", dependencies: ["TallybookSimulation"], path: "Tests/Features",
      exclude: ["Permissions", "Scenarios", "Privacy/sealing.txt", "Privacy/stage.txt"]
    ),
    .testTarget(
      name: "PostgresTests", dependencies: ["TallybookTestSupport", "TallybookPostgres", "tally"],
      path: "Tests/Edges/Postgres"),
    .testTarget(
      name: "FormatTests", dependencies: ["TallybookTestSupport", "TallybookPostgres", "tally"],
      path: "Tests/Format", exclude: ["Release1", "Release2"]),
    .testTarget(name: "OptionsTests", dependencies: ["TallybookOptions"], path: "Tests/Edges/Options"),
    .testTarget(name: "ReportTests", dependencies: ["TallybookReport"], path: "Tests/Edges/Report"),
    .testTarget(name: "TestKitTests", dependencies: ["TallybookTesting"], path: "Tests/Edges/Testing"),
    .testTarget(name: "CLITests", dependencies: ["TallybookTestSupport", "tally"], path: "Tests/Edges/CLI"),
    .testTarget(
      name: "ImportTests", dependencies: ["TallybookTestSupport", "TallybookImport", "tally"],
      path: "Tests/Edges/Import"),
  ]
)

/// The modules of this package that a target uses, directly or through others.
@MainActor func used(by target: Target) -> Set<String> {
  target.dependencies.reduce(into: []) { names, dependency in
    switch dependency {
    case .targetItem(let name, _), .byNameItem(let name, _):
      guard names.insert(name).inserted, let other = package.targets.first(where: { $0.name == name }) else {
        return
      }
      names.formUnion(used(by: other))
    default: break
    }
  }
}

// SwiftPM recompiles a target only when a direct dependency changes, but the target's code also depends on the type
// layouts of indirect ones. So make every dependency direct, or an incremental build links stale code and crashes.
for (target, names) in package.targets.map({ ($0, used(by: $0)) }) where !names.isEmpty {
  target.dependencies = names.sorted().map { .target(name: $0) }
}
