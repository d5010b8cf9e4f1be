import TallybookFeatureKit

extension Feature {
  /// A show's questions and their answers.
  package static let quizzes = Feature(
    .quizzes, projections: [Questions.self, Answers.self], due: { try $0.closeExpiredQuestions() })
}
