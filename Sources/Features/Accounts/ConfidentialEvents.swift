import TallybookFeatureKit

// A user who caused a mail must not learn from their export whether the address has an account.

extension MailQueued { package static var readers: EventReaders { .owner } }
extension MailSkipped { package static var readers: EventReaders { .owner } }
