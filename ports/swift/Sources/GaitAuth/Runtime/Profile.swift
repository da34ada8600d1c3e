import CGaitAuth
import Foundation

/// How one person walks. It is biometric data: keep it in the Keychain, or sealed.
public struct Profile: Equatable, Sendable {
    /// Not sealed, as Python's `Profile.to_bytes()` gives it.
    public let data: Data
    public let name: String
    public let lessons: Int
    /// How much walking it holds, in seconds.
    public let walking: TimeInterval
    /// Walking that stops rejections, but accepts nobody until a second vouched walk fits it.
    public let provisional: TimeInterval
    public let carries: [Carry]

    /// Throws unless `data` is whole and fits `model`.
    public init(_ data: Data, model: Model) throws {
        var info = gaitauth_profile_info()
        try check(data.withBytes { gaitauth_profile_describe(model.handle, $0, &info) })
        self.data = data
        name = String(array: info.name)
        lessons = Int(info.lessons)
        walking = info.walking_s
        provisional = info.provisional_s
        carries = zip(Carry.allCases, [info.carries.0, info.carries.1, info.carries.2]).filter(\.1).map(\.0)
    }

    /// From 15 s or more of one person's walking. Each of `recordings` is whole, and on its own clock.
    public init(enrolling recordings: [Samples], name: String = "owner", model: Model) throws {
        let name = try checked(name: name)
        self = try Profile.summarising(recordings, model) { memory, walks, profile, report in
            gaitauth_enroll(memory.start, memory.size, model.handle, name, walks, walks.count, &profile, &report)
        }
    }

    /// A profile that also knows these walks, of 8 s or more. You vouch that they are the same person's.
    public func learning(_ recordings: [Samples], model: Model) throws -> Profile {
        try data.withBytes { own in
            try Profile.summarising(recordings, model) { memory, walks, taught, report in
                gaitauth_learn(memory.start, memory.size, model.handle, own, walks, walks.count, &taught, &report)
            }
        }
    }

    /// The core's status says only that a walk was implausible. Its report says why.
    init(model: Model, write: (inout gaitauth_buffer, inout gaitauth_progress) -> gaitauth_status) throws {
        let memory = Memory(size: gaitauth_model_describe(model.handle).max_profile_size)
        var (buffer, report) = (memory.buffer, gaitauth_progress())
        let status = write(&buffer, &report)
        if status == GAITAUTH_IMPLAUSIBLE_WALK, let cause = Reason(report.reason), let advice = cause.advice {
            throw GaitAuthError(.implausibleWalk(cause), advice)
        }
        try check(status)
        try self.init(memory.data(count: buffer.size), model: model)
    }

    private static func summarising(
        _ recordings: [Samples], _ model: Model,
        with write: (Memory, [gaitauth_samples], inout gaitauth_buffer, inout gaitauth_progress) -> gaitauth_status
    ) throws -> Profile {
        let memory = Memory(size: gaitauth_recordings_size(model.handle))
        let walks = try recordings.map(CSamples.init)
        defer { withExtendedLifetime((memory, walks)) {} }
        return try Profile(model: model) { write(memory, walks.map(\.value), &$0, &$1) }
    }
}
