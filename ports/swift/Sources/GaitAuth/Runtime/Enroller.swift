import CGaitAuth
import Foundation

/// Makes a profile from a stream. Use it from one thread at a time.
public final class Enroller {
    public struct Progress: Equatable, Sendable {
        /// In seconds.
        public let walking: TimeInterval
        public let fraction: Double
        /// `notWalking`, `tooShort`, `ready`, or the fault that holds it up.
        public let reason: Reason
        /// A doubt about the result, such as a second walker or a phone in the hand.
        public let warning: String?

        public var isDone: Bool { reason == .ready }

        init(_ progress: gaitauth_progress) {
            walking = progress.walking_s
            fraction = progress.fraction
            reason = Reason(progress.reason) ?? .notWalking
            warning = progress.warning.map { String(cString: $0) }
        }
    }

    private let handle: OpaquePointer
    private let model: Model
    private let memory: Memory

    /// It is done after `target` seconds of walking, from 15 to 600.
    public init(model: Model, name: String = "owner", target: TimeInterval = 60) throws {
        self.model = model
        (memory, handle) = try checked(name: name).withCString { name in
            var options = gaitauth_enroller_options(name: name, target_s: target, backlog: backlog)
            let memory = Memory(size: gaitauth_enroller_size(model.handle, &options))
            return (memory, try memory.open { gaitauth_enroller_open($0, $1, model.handle, &options, &$2) })
        }
    }

    public var progress: Progress { Progress(gaitauth_enroller_progress(handle)) }

    @discardableResult
    public func push(_ samples: Samples) throws -> Progress {
        try samples.push { gaitauth_enroller_push(handle, $0) }
        return progress
    }

    /// Accepts samples from a clock that has restarted. The walking so far is kept.
    public func resetClock() {
        gaitauth_enroller_reset_clock(handle)
    }

    /// The profile so far. It needs 15 s of walking.
    public func finish() throws -> Profile {
        try Profile(model: model) { profile, report in
            report = gaitauth_enroller_progress(handle)
            return gaitauth_enroller_finish(handle, &profile)
        }
    }
}
