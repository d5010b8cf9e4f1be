import Tallybook

/// Reads RFC 7946: a collection of features, or features and geometries by themselves.
enum GeoJSON {
  /// OpenStreetMap's keys for what a place is, the most telling first.
  private static let categoryKeys =
    "category leisure amenity shop tourism historic healthcare craft office emergency sport natural "
    + "public_transport railway aeroway man_made highway place landuse building"
  private static let noCategory = "It has no tag that says what it is. Give one for all with --category."

  static func rows(in file: InputFile, options: ImportOptions) throws -> CollectedRows {
    var names = PlaceNames()
    let chosen = options.columns["name"]
    let rows = try rows(in: file, options: options, nameKey: chosen, names: &names)
    let places = rows.rows.lazy.compactMap { if case .place(let place) = $0.content { place } else { nil } }
    guard chosen != "none", !places.contains(where: { $0.name != nil }) else { return rows }
    if let chosen {
      throw Refusal.invalid(
        "missing_column", "No feature has the property \(chosen.quoted), which --column names.")
    }
    // OpenStreetMap has one key for a name, and many places without one.
    guard !places.contains(where: { $0.identity.count == 1 }), let key = try names.key() else { return rows }
    file.note("The names were taken from \(key.quoted).")
    return try self.rows(in: file, options: options, nameKey: key, names: &names)
  }

  private static func rows(
    in file: InputFile, options: ImportOptions, nameKey: String?, names: inout PlaceNames
  )
    throws -> CollectedRows
  {
    let rows = CollectedRows()
    var isGeoJSON = false
    var firstNames: [[String]: String] = [:]
    func take(_ feature: JSON, line: Int) throws {
      isGeoJSON = isGeoJSON || feature[loosely: "geometry"] != nil || feature[loosely: "coordinates"] != nil
      names.observe(feature[loosely: "properties"])
      var row = try FileRow(line: line) { try place(feature, options: options, nameKey: nameKey) }
      // A name from another key joins the identity only if it distinguishes two places at the same position.
      if nameKey != nil, case .place(var place) = row.content, let name = place.name, place.identity.count > 1
      {
        if firstNames[place.identity, default: name] == name {
          firstNames[place.identity] = name
        } else {
          place.identity.append(name)
        }
        row.content = .place(place)
      }
      try rows.append(row)
    }
    try JSONFile(file).forEach(in: "features", record: take) { document, line in
      try refuseProjection(document[loosely: "crs"])
      if document[loosely: "features"] != nil {
        isGeoJSON = true
      } else {
        isGeoJSON =
          isGeoJSON || ["feature", "geometrycollection"].contains(document[loosely: "type"]?.string?.folded)
        try take(document, line: line)
      }
    }
    guard isGeoJSON else { throw Refusal.invalid("wrong_format", "This is not GeoJSON: it has no features.") }
    if !rows.rows.contains(where: \.content.isKept),
      rows.rows.contains(where: { $0.content == .unreadable(noCategory) })
    {
      throw Refusal.invalid(
        "missing_category", "No feature has a tag that says what it is. Give one with --category.")
    }
    return rows
  }

  /// Files from before RFC 7946 may be in metres on a national grid.
  private static func refuseProjection(_ system: JSON?) throws {
    let properties = system?[loosely: "properties"]
    guard let name = (properties?[loosely: "name"] ?? properties?[loosely: "code"])?.spelling,
      !["CRS84", "4326", "4258", "4269", "4979"].contains(where: name.uppercased().hasSuffix)
    else { return }
    throw Refusal.invalid(
      "wrong_projection", "Its coordinates are in \(name.quoted). Convert them to WGS 84 (EPSG:4326) first.")
  }

  private static func place(_ feature: JSON, options: ImportOptions, nameKey: String?) throws
    -> FileRow.Content
  {
    guard feature.members != nil else { throw RowError("It is not a feature.") }
    let isBare = feature[loosely: "coordinates"] != nil || feature[loosely: "geometries"] != nil
    guard let geometry = isBare ? feature : feature[loosely: "geometry"],
      let position = try Centroid(of: geometry).position
    else { return .skipped("A feature without a geometry is no place.") }
    let properties = feature[loosely: "properties"]
    func tag(_ key: String) -> String? {
      let value = (properties?[loosely: key] ?? properties?["tags"]?[loosely: key])?.spelling?.trimmed
      return value == "" ? nil : value
    }
    let tagged = categoryKeys.words.lazy.compactMap { key in tag(key).map { $0 == "yes" ? key : $0 } }
    let ownCategory = tagged.first { $0 != "no" }
    guard let category = options.category ?? ownCategory else { throw RowError(noCategory) }
    let name = tag("name") ?? tag("title")
    let address = [["addr:street", "addr:housenumber"], ["addr:postcode", "addr:city"]]
      .map { $0.compactMap(tag).joined(separator: " ") }.filter { !$0.isEmpty }.joined(separator: ", ")
    // Other ids, such as 1, 2, 3, mean something within their file only.
    let origin = [feature[loosely: "id"]?.string, tag("@id")].compactMap(\.self).first { id in
      let parts = id.split(separator: "/").map(String.init)
      return parts.count == 2 && ["node", "way", "relation"].contains(parts[0]) && UInt64(parts[1]) != nil
    }
    return .place(
      PlaceRow(
        identity: origin.map { [$0] } ?? [
          "\(position.latitude) \(position.longitude)", name ?? "", ownCategory ?? "",
        ], name: nameKey.map(tag) ?? name, category: category, position: position,
        address: tag("addr:full") ?? (address.isEmpty ? tag("address") : address)))
  }
}
