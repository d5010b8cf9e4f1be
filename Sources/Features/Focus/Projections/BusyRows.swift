import TallybookEngine

// Most commands read or write these rows, and `Row` takes several times as long as spelling them out.

extension Pomodoro: TableValue {
  init(row reader: inout ByteReader) throws {
    id = try reader.property()
    task = try reader.property()
    position = try reader.property()
    start = try reader.property()
    minutes = try reader.property()
    date = try reader.property()
    hour = try reader.property()
    note = try reader.property()
    outcome = try reader.property()
    abandoned = try reader.property()
    ringsUntilStopped = try reader.property()
    if ringsUntilStopped { stopped = try reader.property() }
    breakEnded = try reader.property()
    while !reader.isAtEnd {
      interruptions.append(
        try Interruptions(
          date: date.advanced(by: reader.property()), hour: reader.property(),
          counts: FocusCounts(internal: reader.property(), external: reader.property())))
    }
  }

  func write(row writer: inout ByteWriter) {
    writer.property(id)
    writer.property(task)
    writer.property(position)
    writer.property(start)
    writer.property(minutes)
    writer.property(date)
    writer.property(hour)
    writer.property(note)
    writer.property(outcome)
    writer.property(abandoned)
    writer.property(ringsUntilStopped)
    if ringsUntilStopped { writer.property(stopped) }
    writer.property(breakEnded)
    for hourly in interruptions {
      writer.property(date.distance(to: hourly.date))
      writer.property(hourly.hour)
      writer.property(hourly.counts.internal)
      writer.property(hourly.counts.external)
    }
  }
}

extension FocusCounts: TableValue {
  init(row reader: inout ByteReader) throws {
    started = try reader.property()
    pomodoros = try reader.property()
    minutes = try reader.property()
    abandoned = try reader.property()
    self.internal = try reader.property()
    external = try reader.property()
  }

  func write(row writer: inout ByteWriter) {
    writer.property(started)
    writer.property(pomodoros)
    writer.property(minutes)
    writer.property(abandoned)
    writer.property(self.internal)
    writer.property(external)
  }
}
