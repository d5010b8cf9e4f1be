import Tallybook

/// Cuts GIFT into questions. Moodle wants a blank line between them and none within, but people type otherwise.
struct GIFTBlocks {
  /// The lines of the question that is being read.
  private var block: [Line] = []
  private var size = 0
  private var depth = 0
  /// The number of lines in `block` up to the closing brace.
  private var answered: Int?
  /// The number of lines in `block` above the latest blank line.
  private var aboveBlank: Int?
  private var done: [Line] = []

  /// Takes a line, and gives the blocks that it completes, each as one `Line`.
  mutating func take(_ line: Line) throws -> [Line] {
    let text = line.text.trimmed
    guard !text.hasPrefix("//") else { return [] }
    guard !text.isEmpty else {
      aboveBlank = block.count
      return []
    }
    let braces = text.utf8.contains { $0 == 123 || $0 == 125 } ? GIFTText(text).braces : []
    let followsBlank = aboveBlank == block.count
    let isCategory = text.uppercased().hasPrefix("$CATEGORY:")
    if isCategory || text.hasPrefix("::") && (depth > 0 || answered != nil) {
      end()
    } else if depth > 0 {
      // A brace that never closes spoils only its own question.
      if braces.first == "{", let aboveBlank, aboveBlank > 0 { end(after: aboveBlank) }
    } else if followsBlank, answered != nil || !text.hasPrefix("{") {
      end()
    } else if braces.first == "{", let answered,
      block[answered - 1].text.trimmed.last.map("}.?!".contains) == true
    {
      end(after: answered)
    }
    block.append(line)
    size += line.text.utf8.count + 1
    guard size <= LineReader.longestLine, block.count <= 10_000 else {
      throw Refusal.tooLarge(
        "question_too_long",
        "The question at line \(block[0].number) has over 10,000 lines or 1 MiB. Is this GIFT?")
    }
    for brace in braces { depth = max(0, depth + (brace == "{" ? 1 : -1)) }
    if depth == 0, !braces.isEmpty { answered = block.count }
    if isCategory { end() }
    return exchange(&done, with: [])
  }

  /// The last block.
  mutating func finish() -> [Line] {
    end()
    return done
  }

  /// Completes a block. The lines after the first `count` begin the next.
  private mutating func end(after count: Int = .max) {
    if let first = block.first {
      done.append(Line(number: first.number, text: block.prefix(count).map(\.text).joined(separator: "\n")))
    }
    block = Array(block.dropFirst(min(count, block.count)))
    size = block.map(\.text.utf8.count).reduce(0, +)
    (depth, answered, aboveBlank) = (0, nil, nil)
  }
}
