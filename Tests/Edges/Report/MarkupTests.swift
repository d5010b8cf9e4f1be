import Testing

@testable import TallybookReport

struct MarkupTests {
  @Test(arguments: [
    ("<b>Ada</b>", "&#60;b&#62;Ada&#60;/b&#62;"),
    (#"" onload='x'"#, "&#34; onload=&#39;x&#39;"),
    ("&lt;", "&#38;lt;"),
    // A combining mark joins the bracket into one character, which a search by characters would miss.
    ("<\u{338}", "&#60;\u{338}"),
    ("a\u{202e}b", #"a\u{202e}b"#),
    ("Zoë 🍅", "Zoë 🍅"),
  ])
  func textStaysText(text: String, escaped: String) {
    #expect(("<p>\(text)</p>" as Markup).source == "<p>" + escaped + "</p>")
  }

  @Test func nestedMarkupIsEscapedOnce() {
    let items = ["a&b", "c"].map { "<li>\($0)</li>" as Markup }
    #expect(("<ul>\(items)</ul>" as Markup).source == "<ul><li>a&#38;b</li>\n<li>c</li></ul>")
  }
}
