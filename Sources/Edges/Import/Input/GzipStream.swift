import Tallybook
import TallybookCZlib

/// The content of a gzip file. zlib checks its checksum, which libarchive does not.
final class GzipStream: ByteSource {
  private let file: InputFile
  /// zlib keeps a pointer to this struct, so it must not move.
  private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
  private var input: ArraySlice<UInt8> = []
  private var offset = 0
  private var unpacked = 0
  private var isBetweenMembers = false

  init(_ file: InputFile) throws {
    self.file = file
    stream.initialize(to: z_stream())
    // Adding 16 to the window's size asks for gzip's header and trailer.
    guard inflateInit2_(stream, MAX_WBITS + 16, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size)) == Z_OK
    else { throw Refusal.damagedArchive(stream.pointee.msg) }
  }

  deinit {
    inflateEnd(stream)
    stream.deallocate()
  }

  func read() throws -> [UInt8] {
    while true {
      if input.isEmpty {
        input = try file.bytes(at: offset)[...]
        offset += input.count
      }
      if isBetweenMembers {
        // Some writers pad the file with zeros.
        guard !input.isEmpty else { return [] }
        input = input.drop { $0 == 0 }
        if input.isEmpty { continue }
        inflateReset(stream)
      }
      let bytes = try inflateSome()
      unpacked += bytes.count
      try file.refuseBomb(unpacked: unpacked)
      if !bytes.isEmpty { return bytes }
    }
  }

  private func inflateSome() throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: InputFile.chunkSize) { output, filled in
      let status = input.withUnsafeBufferPointer { input in
        stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
        stream.pointee.avail_in = uInt(input.count)
        stream.pointee.next_out = output.baseAddress
        stream.pointee.avail_out = uInt(InputFile.chunkSize)
        return inflate(stream, Z_NO_FLUSH)
      }
      guard status == Z_OK || status == Z_STREAM_END else { throw Refusal.damagedArchive(stream.pointee.msg) }
      isBetweenMembers = status == Z_STREAM_END
      input = input.suffix(Int(stream.pointee.avail_in))
      filled = InputFile.chunkSize - Int(stream.pointee.avail_out)
    }
  }
}
