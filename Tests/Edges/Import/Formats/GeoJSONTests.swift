import Testing

@testable import TallybookImport

@Suite struct GeoJSONTests {
  @Test(arguments: [
    ("Point", "[2,41,12]", 2.0, 41.0), ("MultiPoint", "[[0,0],[2,4]]", 1, 2),
    ("LineString", "[[0,0],[0,1],[0,2],[0,10]]", 0, 5),
    ("Polygon", "[[[0,0],[1,0],[4,0],[4,2],[0,2],[0,0]]]", 2, 1),
    ("Polygon", "[[[0,0],[4,0],[4,2],[0,2],[0,0]],[[0,0],[2,0],[2,2],[0,2],[0,0]]]", 3, 1),
    (
      "MultiPolygon", "[[[[179,0],[180,0],[180,2],[179,2]]],[[[-180,0],[-177,0],[-177,2],[-180,2]]]]", -179, 1
    ),
  ])
  func centres(type: String, coordinates: String, longitude: Double, latitude: Double) throws {
    let read = try ImportFormat.geojson.read(#"{"type":"\#(type)","coordinates":\#(coordinates)}"#) {
      $0.category = "park"
    }
    #expect(try read.map(\.place?.position) == [Position(latitude: latitude, longitude: longitude)])
  }

  @Test func tagsDescribeThePlace() throws {
    let file = """
      {"type":"FeatureCollection","features":[
      {"id":"node/7","geometry":{"type":"Point","coordinates":[2,41]},"properties":
        {"building":"yes","amenity":"cafe","name":"Sol","addr:street":"Major","addr:housenumber":4,"addr:city":"Vic"}},
      {"geometry":null,"properties":null},
      {"geometry":{"type":"Point","coordinates":[41,200]},"properties":{"shop":"books"}}]}
      """
    let rows = try ImportFormat.geojson.rows(bytes: file.utf8)
    let position = try Position(latitude: 41, longitude: 2)
    #expect(
      rows[0].content.place
        == PlaceRow(
          identity: ["node/7"], name: "Sol", category: "cafe", position: position, address: "Major 4, Vic"))
    #expect(rows.map(\.line) == [2, 4, 5])
    #expect(rows[1].content.isSkipped && rows[2].content.isUnreadable)
  }

  @Test(arguments: [
    (#"{"type":"Point","coordinates":[2,41]}"#, "missing_category"), (#"{"results":[]}"#, "wrong_format"),
    (#"{"features":[],"crs":{"properties":{"name":"EPSG:3857"}}}"#, "wrong_projection"),
  ])
  func refusals(file: String, reason: String) {
    #expect(ImportFormat.geojson.refusal(file)?.reason == reason)
  }

  private func parks(_ properties: String) -> String {
    let features = ["Mill Green", "North Meadow"].map {
      #"{"geometry":{"type":"Point","coordinates":[2,41]},"properties":{"leisure":"park",\#(properties.replacing("$", with: $0))}}"#
    }
    return "[\(features.joined(separator: ","))]"
  }

  @Test(arguments: [#""PARK_NAME":"$","street_name":"High""#, #""nombre":"$""#, #""name:en":"$""#])
  func namesUnderAnotherKey(properties: String) throws {
    let places = try ImportFormat.geojson.read(parks(properties)).compactMap(\.place)
    #expect(places.map(\.name) == ["Mill Green", "North Meadow"])
    #expect(places.map(\.identity) == [["41.0 2.0", "", "park"], ["41.0 2.0", "", "park", "North Meadow"]])
  }

  @Test(arguments: [#""site":"$""#, #""site":"$","long_name":"$","short_name":"M""#])
  func namesInDoubtNeedTheFlag(properties: String) throws {
    #expect(ImportFormat.geojson.refusal(parks(properties))?.message.contains("--column name=") == true)
    let names = try ["site", "none"].map { key in
      try ImportFormat.geojson.read(parks(properties)) { $0.columns = ["name": key] }[0].place?.name
    }
    #expect(names == ["Mill Green", nil])
  }

  @Test(.needsPublicData, arguments: [("prague", 1055, 84), ("luebeck", 326, 138)])
  func publicPlaygrounds(city: String, count: Int, named: Int) throws {
    let places = try ImportFormat.geojson.read(public: "places/\(city)-playgrounds.geojson").compactMap(
      \.place)
    #expect(places.count { $0.category == "playground" } == count)
    #expect(places.count { $0.name != nil } == named)
  }
}
