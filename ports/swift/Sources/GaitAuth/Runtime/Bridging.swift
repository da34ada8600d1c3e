import CGaitAuth
import Foundation

/// Where a C object lives. It is wiped when freed, as it holds biometric data.
final class Memory {
    let start: UnsafeMutableRawPointer
    let size: Int

    init(size: Int) {
        start = .allocate(byteCount: max(size, 1), alignment: 16)
        self.size = size
    }

    convenience init(copying data: Data) {
        self.init(size: data.count)
        data.copyBytes(to: start.assumingMemoryBound(to: UInt8.self), count: size)
    }

    deinit {
        gaitauth_wipe(start, size)
        start.deallocate()
    }

    var bytes: gaitauth_bytes { gaitauth_bytes(data: start.assumingMemoryBound(to: UInt8.self), size: size) }

    var buffer: gaitauth_buffer {
        gaitauth_buffer(data: start.assumingMemoryBound(to: UInt8.self), capacity: size, size: 0)
    }

    func data(count: Int) -> Data {
        withExtendedLifetime(self) { Data(bytes: start, count: count) }
    }

    /// Calls one of the `_open` functions on this memory.
    func open(_ body: (UnsafeMutableRawPointer, Int, inout OpaquePointer?) -> gaitauth_status) throws -> OpaquePointer {
        var handle: OpaquePointer?
        try check(body(start, size, &handle))
        guard let handle else { throw GaitAuthError(GAITAUTH_BAD_ARGUMENT) }
        return handle
    }
}

func check(_ status: gaitauth_status) throws {
    if status != GAITAUTH_OK { throw GaitAuthError(status) }
}

/// Calls `write` twice: for the size, then for the bytes.
func written(by write: (inout gaitauth_buffer) -> gaitauth_status) throws -> Data {
    var buffer = gaitauth_buffer()
    let status = write(&buffer)
    if status != GAITAUTH_TOO_SMALL { try check(status) }
    let memory = Memory(size: buffer.size)
    buffer = memory.buffer
    try check(write(&buffer))
    return memory.data(count: buffer.size)
}

/// C would read a name only as far as its first zero, and so take it for another.
func checked(name: String) throws -> String {
    if name.utf8.contains(0) { throw GaitAuthError(GAITAUTH_BAD_NAME) }
    return name
}

func withOptionalPointer<Result>(to value: Double?, _ body: (UnsafePointer<Double>?) -> Result) -> Result {
    value.map { withUnsafePointer(to: $0, body) } ?? body(nil)
}

extension String {
    /// From one of C's arrays of characters, which Swift sees as a tuple.
    init(array: some Any) {
        self = withUnsafeBytes(of: array) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
    }
}

extension Data {
    func withBytes<Result>(_ body: (gaitauth_bytes) throws -> Result) rethrows -> Result {
        try withUnsafeBytes {
            try body(gaitauth_bytes(data: $0.bindMemory(to: UInt8.self).baseAddress, size: $0.count))
        }
    }
}

extension RawRepresentable where RawValue == String {
    /// The value that C spells `text`.
    init?(spelled text: UnsafePointer<CChar>?) {
        guard let text else { return nil }
        self.init(rawValue: String(cString: text))
    }
}
