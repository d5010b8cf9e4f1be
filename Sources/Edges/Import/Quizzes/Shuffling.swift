extension QuestionRow {
  /// The question with its choices in a random order. True and false keep theirs, and so does a choice
  /// such as `All of the above`. If a choice names others by their letters, none moves.
  func shuffled(using random: inout some RandomNumberGenerator) -> QuestionRow {
    let texts = choices.map { $0.lowercased() }
    let namesOthers = texts.contains {
      $0.utf8.count < 40 && ($0.contains(" and ") || $0.contains(" nor ") || $0.contains("&"))
        && $0.wholeMatch(of: /(?:both |neither )?(?:[a-e], )*[a-e],? (?:and|nor|&) [a-e]\.?/) != nil
    }
    guard Set(texts) != ["true", "false"], !namesOthers else { return self }
    let movable = texts.indices.filter { index in
      !["the above", "of these"].contains(where: texts[index].contains)
    }
    var order = Array(choices.indices)
    for (place, choice) in zip(movable, movable.shuffled(using: &random)) { order[place] = choice }
    var question = self
    question.choices = order.map { choices[$0] }
    question.correct = order.indices.filter { correct.contains(order[$0]) }
    return question
  }
}
