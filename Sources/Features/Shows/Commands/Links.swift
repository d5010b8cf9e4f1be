import TallybookAccounts

/// Refuses whatever is not an http or https URL.
func requireLinks(_ fields: KeyValuePairs<String, [String?]>) throws {
  for (field, links) in fields {
    for link in links { try link?.checkWebAddress(field: field) }
  }
}
