import TallybookCArchive

/// A zip of these files, or the gzip of one.
func packed(_ files: KeyValuePairs<String, [UInt8]>, asGzip: Bool = false) -> [UInt8] {
  [UInt8](unsafeUninitializedCapacity: 1 << 20) { buffer, used in
    let writer = archive_write_new()
    defer { archive_write_free(writer) }
    _ = asGzip ? archive_write_set_format_raw(writer) : archive_write_set_format_zip(writer)
    if asGzip { archive_write_add_filter_gzip(writer) }
    archive_write_set_bytes_in_last_block(writer, 1)
    withUnsafeMutablePointer(to: &used) { used in
      archive_write_open_memory(writer, buffer.baseAddress, 1 << 20, used)
      for (path, bytes) in files {
        let entry = archive_entry_new()
        archive_entry_set_pathname(entry, path)
        archive_entry_set_filetype(entry, 0o100000)
        archive_write_header(writer, entry)
        archive_write_data(writer, bytes, bytes.count)
        archive_entry_free(entry)
      }
      archive_write_close(writer)
    }
  }
}
