import CGaitAuth
import Foundation

/// Follows who carries one phone, with a decision every 1.28 s of samples. Use it from one thread at a time.
///
/// Every time is on the samples' clock. `GaitSession` keeps the clock, the sensors and the storage for you.
public final class Authenticator {
    private let model: Model
    private let memory: Memory
    private let handle: OpaquePointer

    public init(model: Model, profiles: [Profile], options: Options = Options()) throws {
        self.model = model
        let copies = profiles.map { Memory(copying: $0.data) }
        defer { withExtendedLifetime(copies) {} }
        (memory, handle) = try options.withC { options in
            let memory = Memory(size: gaitauth_authenticator_size(model.handle, copies.count, options))
            let handle = try memory.open {
                gaitauth_authenticator_open($0, $1, model.handle, copies.map(\.bytes), copies.count, options, &$2)
            }
            return (memory, handle)
        }
    }

    /// As of the last sample. Use `state(at:)` when samples may have stopped.
    public var latest: Decision { Decision(gaitauth_latest(handle)) }

    public var needs: Needs {
        let needs = gaitauth_needs_now(handle)
        return Needs(gyroscope: needs.gyroscope, wakeOnMotion: needs.wake_on_motion, maxLatency: needs.max_latency_s)
    }

    /// How many times the network has run.
    public var inferences: Int { Int(gaitauth_inferences(handle)) }

    /// How far the test to reject has gone. When it grows, a snapshot is due.
    public var doubt: Double { gaitauth_doubt(handle) }

    @discardableResult
    public func push(_ samples: Samples) throws -> [Decision] {
        let collect: gaitauth_listener = { context, decision in
            guard let context, let decision else { return }
            context.assumingMemoryBound(to: [Decision].self).pointee.append(Decision(decision.pointee))
        }
        var decisions: [Decision] = []
        try withUnsafeMutablePointer(to: &decisions) { context in
            try samples.push { gaitauth_push(handle, $0, collect, context) }
        }
        return decisions
    }

    /// Adds another signal's natural-log likelihood ratio that `name` (nil: the likeliest) has the phone.
    /// Only a trusted signal may raise trust.
    @discardableResult
    public func pushEvidence(_ llr: Double, at time: TimeInterval, isTrusted: Bool = false, name: String? = nil) throws
        -> Decision
    {
        var decision = gaitauth_decision()
        let name = try name.map(checked(name:))
        try check(gaitauth_push_evidence(handle, time, llr, isTrusted, name, &decision))
        return Decision(decision)
    }

    /// The state at `time` if no more evidence comes.
    public func state(at time: TimeInterval) -> TrustState {
        TrustState(gaitauth_state_at(handle, time))
    }

    /// `name` proved who they are. Returns their profile if it learned, to be saved.
    ///
    /// Set `learn` only after a strong biometric, to vouch for the last walk. Give `time` whenever samples may have
    /// stopped; nil is the last sample's.
    @discardableResult
    public func confirm(_ name: String, at time: TimeInterval?, learn: Bool = false) throws -> Profile? {
        var learned = false
        let name = try checked(name: name)
        try check(withOptionalPointer(to: time) { gaitauth_confirm(handle, name, $0, learn, &learned) })
        return learned ? try profile(name) : nil
    }

    /// The owner says "that was not me". Returns whether a profile lost what was provisional, and should be saved.
    @discardableResult
    public func deny() -> Bool {
        gaitauth_deny(handle)
    }

    /// The unlocked phone was in use at `time`. Running that begins within 10 s is a snatch.
    public func reportUse(at time: TimeInterval) throws {
        try check(gaitauth_report_use(handle, time))
    }

    /// Takes back the last lesson of `name`. Returns the profile, to be saved.
    public func undo(_ name: String) throws -> Profile {
        try check(gaitauth_undo(handle, checked(name: name)))
        return try profile(name)
    }

    /// With everything that it has learned.
    public func profile(_ name: String) throws -> Profile {
        let name = try checked(name: name)
        return try Profile(written { gaitauth_profile(handle, name, &$0) }, model: model)
    }

    /// Accepts samples from a restarted clock. The time lost is unknown, so an acceptance lapses.
    public func resetClock() {
        gaitauth_reset_clock(handle)
    }

    /// The state, for `restore` after a restart. Profiles are saved apart.
    public func snapshot() throws -> Data {
        try written { gaitauth_snapshot(handle, &$0) }
    }

    /// Brings back a rejection or doubt. If it throws, the phone is left rejected.
    public func restore(_ snapshot: Data) throws {
        try check(snapshot.withBytes { gaitauth_restore(handle, $0) })
    }
}
