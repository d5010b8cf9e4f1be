import Foundation
import Tallybook
import TallybookOptions
import TallybookPostgres

/// The HTTP server, as a library: `tally-server` is one call to it.
public enum TallyServer {
  /// How long requests and tasks that are under way may take once the server is told to stop.
  private static let grace = Duration.seconds(10)

  /// Reads the command line, and serves a store until SIGINT or SIGTERM. Then it ends the process.
  ///
  /// - Parameters:
  ///   - features: Your own, which are served beside the standard ones.
  ///   - only: The features to serve in the place of the standard ones, with those that they require.
  ///   - routes: Your own, beside those of the book's commands and queries.
  ///   - tasks: Your own work, which runs for as long as the server does.
  /// - Returns: Never.
  public static func main(
    features: [Feature] = [], only: [Feature]? = nil, routes: [ServerRoute] = [], tasks: [ServerTask] = []
  ) -> Never {
    if getpid() == 1 { [SIGINT, SIGTERM].forEach(Platform.endProcess) }
    Task.detached {
      let arguments = Arguments(Array(CommandLine.arguments.dropFirst()), switches: Flag.switches)
      let log = ServerLog()
      do throws(StartFailure) {
        if arguments.has("help") {
          print(Flag.help)
        } else if arguments.has("version") {
          print("tally-server \(tallybookVersion)")
        } else {
          let settings = try Settings(arguments, environment: ProcessInfo.processInfo.environment)
          try await serve(
            settings, features: Feature.list(only: only, adding: features, forStoreAt: settings.store),
            routes: CustomRoutes(routes), tasks: CustomTasks(tasks), log: log)
        }
        exit(0)
      } catch {
        await wait(upTo: .seconds(1)) { log.isWritten }
        try? FileHandle.standardError.write(contentsOf: Data("tally-server: \(error.message)\n".utf8))
        exit(error.status.rawValue)
      }
    }
    while true { pause() }
  }

  private static func serve(
    _ settings: Settings, features: [Feature], routes: CustomRoutes, tasks: CustomTasks, log: ServerLog
  ) async throws(StartFailure) {
    let book: Book
    do {
      book = try await Book.open(
        at: settings.store, create: false, allFeatures: features, sharing: PostgresLog.self,
        hooks: BookHooks(log: { log.note($1) }))
      try book.store.catalog.checkCanBeServed()
      try book.store.folder.checkIsNoBackup()
      if let backup = settings.backup { try await book.admin.checkCanKeepBackup(in: backup) }
    } catch {
      throw StartFailure(.store, "\(error)")
    }
    // Rebuilding lost views takes long, and requests would pile up if they waited for it.
    book.store.views.setRecoveryTimeout(.milliseconds(250))
    book.store.setCommitDelay(.milliseconds(1))
    let service = Service(book, settings: settings, routes: routes, tasks: tasks, log: log)
    log.noteIfNoAdmin(in: book.store, at: settings.store)
    var limits = settings.connections
    // The store, mail and providers need files too.
    let possible = max(16, raiseFileLimit() - 256)
    if possible < limits.connections {
      log.note("The limit on open files leaves room for \(possible) connections.")
      limits.connections = possible
    }
    let daemon = Daemon(
      limits: limits, identify: service.identifySender(of:reply:), respond: service.respond(to:reply:))
    let socket = try ListeningSocket(host: settings.host, port: settings.port)
    StopSignal.listen()
    try daemon.start(on: socket)
    let host = settings.host.contains(":") ? "[\(settings.host)]" : settings.host
    try? FileHandle.standardOutput.write(
      contentsOf: Data("Listening on http://\(host):\(socket.port)\n".utf8))

    // The backup stops last, so that it includes every command.
    let backup = settings.backup.map { path in Task { await book.admin.keepBackup(in: path) } }
    let ownWork = Task { await tasks.run(on: book, log: log) }
    await withDiscardingTaskGroup { chores in
      if settings.auditSeconds > 0 {
        chores.addTask { await book.admin.keepAuditing(every: .seconds(settings.auditSeconds)) }
      }
      chores.addTask { await book.runClock() }
      chores.addTask { await settings.pushes.deliver(for: book, log: log) }
      chores.addTask { await service.pictures?.keepFiles(log: log) }
      chores.addTask {
        await repeating(every: .seconds(60)) {
          do { try await settings.mailer.run(for: book, log: log) } catch {
            if !Task.isCancelled { log.note("Mail has stopped for a minute: \(error)") }
          }
        }
      }
      chores.addTask {
        await repeating(every: .seconds(1)) {
          service.streams.keepAlive()
          daemon.dropSlowClients()
        }
      }
      chores.addTask { await repeating(every: .seconds(30), service.limits.forgetEmpty) }

      await StopSignal.wait()
      daemon.stopAccepting()
      ownWork.cancel()
      book.liveQueryHub.close()
      await wait(upTo: grace) { daemon.isIdle && tasks.haveEnded }
      chores.cancelAll()
    }
    await book.close()
    backup?.cancel()
    await backup?.value
    // Give requests that arrived during the shutdown time to receive their refusal.
    await wait(upTo: .seconds(1)) { daemon.isIdle && log.isWritten }
  }

  private static func repeating(every interval: Duration, _ chore: () async -> Void) async {
    repeat { await chore() } while (try? await Task.sleep(for: interval)) != nil
  }

  private static func wait(upTo limit: Duration, until isDone: () -> Bool) async {
    let end = ContinuousClock.now + limit
    while !isDone(), .now < end { try? await Task.sleep(for: .milliseconds(10)) }
  }
}
