import Foundation
import TallybookCSodium

/// One of the server's two pages.
///
/// The files beside this one are compiled in, each listed here and in `Package.swift`, and joined into one
/// document. A page's scripts become one module, so they share their top-level names.
struct WebPage: Sendable {
  private typealias Files = PackageResources

  /// `/`, for the audience's phones and the studio's big screen.
  static let show = WebPage(
    styles: [Files.phone_css, Files.screen_css],
    scripts: [
      Files.spanish_js, Files.wall_js, Files.comments_js, Files.sponsors_js, Files.account_js,
      Files.password_js,
      Files.guest_js, Files.join_js, Files.tabs_js, Files.about_js, Files.menu_js, Files.phone_js,
      Files.screen_js,
      Files.main_js,
    ])

  /// `/admin`, for staff.
  static let controlRoom = WebPage(
    styles: [Files.room_css],
    scripts: [
      Files.data_js, Files.widgets_js, Files.shows_js, Files.setup_js, Files.editor_js, Files.importing_js,
      Files.onair_js, Files.grading_js, Files.moderation_js, Files.results_js, Files.people_js,
      Files.boards_js,
      Files.health_js, Files.room_js,
    ])

  private static let sharedStyles = [
    Files.theme_css, Files.controls_css, Files.pieces_css, Files.question_css, Files.lists_css,
    Files.finale_css,
  ]
  private static let sharedScripts = [
    Files.elements_js, Files.pictures_js, Files.memory_js, Files.words_js, Files.notices_js, Files.clock_js,
    Files.requests_js, Files.streams_js, Files.forms_js, Files.countdown_js, Files.outcome_js,
    Files.choices_js,
    Files.question_js, Files.board_js, Files.finale_js, Files.qr_js,
  ]

  let response: HTTPResponse

  private init(styles: [[UInt8]], scripts: [[UInt8]]) {
    let (style, script) = (
      Self.text(of: Self.sharedStyles + styles), Self.text(of: Self.sharedScripts + scripts)
    )
    let html = Self.text(of: [Files.page_html])
      .replacing("<style></style>", with: "<style>\(style)</style>")
      .replacing(#"<script type="module"></script>"#, with: #"<script type="module">\#(script)</script>"#)
    // The Content Security Policy: only the page's own script and style, no HTML from strings, and only
    // pictures from other sites.
    let policy = [
      "default-src 'none'",
      "script-src \(Self.hashSource(of: script))",
      "style-src \(Self.hashSource(of: style))",
      "connect-src 'self'",
      "img-src data: http: https:",
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
      "require-trusted-types-for 'script'",
      "trusted-types 'none'",
    ]
    var response = HTTPResponse(.bytes(Array(html.utf8)), type: "text/html; charset=utf-8")
    response.headers += [
      ("Content-Security-Policy", policy.joined(separator: "; ")), ("Referrer-Policy", "no-referrer"),
    ]
    self.response = response
  }

  /// A browser hashes the text with LF line ends, whatever a checkout made of them.
  private static func text(of files: [[UInt8]]) -> String {
    String(decoding: files.joined(separator: "\n".utf8).filter { $0 != UInt8(ascii: "\r") }, as: UTF8.self)
  }

  private static func hashSource(of text: String) -> String {
    var hash = [UInt8](repeating: 0, count: crypto_hash_sha256_bytes())
    crypto_hash_sha256(&hash, text, UInt64(text.utf8.count))
    return "'sha256-\(Data(hash).base64EncodedString())'"
  }
}
