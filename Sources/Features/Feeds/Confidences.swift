import TallybookEngine

// An export tells a user neither who reported them, nor when others read their messages.

extension ConversationCaughtUp { package static var isConfidential: Bool { true } }
extension ReportFiled { package static var isConfidential: Bool { true } }
