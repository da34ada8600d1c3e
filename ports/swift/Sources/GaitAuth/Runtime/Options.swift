import CGaitAuth
import Foundation

public struct Policy: Sendable {
    /// What walking does in a carry that no profile knows.
    public enum Unfamiliar: String, Sendable { case reject, unknown }
    /// What a few seconds of running do.
    public enum Running: String, Sendable { case ignore, unknown, reject }

    public var unfamiliar: Unfamiliar
    public var running: Running

    public init(unfamiliar: Unfamiliar = .unknown, running: Running = .unknown) {
        self.unfamiliar = unfamiliar
        self.running = running
    }
}

/// Trades false rejections against the time to reject.
public enum Preset: Sendable {
    case strict, balanced, relaxed
    /// Levels of summed evidence, with reject < 0 < accept <= ceiling. `bias` is added to each window's.
    case levels(accept: Double, ceiling: Double, reject: Double, bias: Double)
}

public struct Options: Sendable {
    public var policy: Policy
    public var preset: Preset
    /// How long an acceptance outlives its last evidence.
    public var lapse: TimeInterval
    /// Scores fewer windows, and asks for less through `needs`.
    public var savesPower: Bool
    /// Turn it off if a background mode keeps your app running. A session then follows live samples, without delay.
    public var usesRecorder: Bool

    public init(
        policy: Policy = Policy(), preset: Preset = .balanced, lapse: TimeInterval = 60, savesPower: Bool = false,
        usesRecorder: Bool = true
    ) {
        self.policy = policy
        self.preset = preset
        self.lapse = lapse
        self.savesPower = savesPower
        self.usesRecorder = usesRecorder
    }

    func withC<Result>(_ body: (UnsafePointer<gaitauth_options>) throws -> Result) throws -> Result {
        // C takes zero for its default.
        guard lapse > 0 else { throw GaitAuthError(.input, "lapse must be over the time between decisions") }
        var options = gaitauth_options()
        options.unfamiliar = policy.unfamiliar == .unknown ? GAITAUTH_UNFAMILIAR_UNKNOWN : GAITAUTH_UNFAMILIAR_REJECT
        switch policy.running {
        case .ignore: options.running = GAITAUTH_RUNNING_IGNORE
        case .unknown: options.running = GAITAUTH_RUNNING_UNKNOWN
        case .reject: options.running = GAITAUTH_RUNNING_REJECT
        }
        options.power_saving = savesPower
        options.lapse_s = lapse
        options.backlog = backlog

        func named(_ name: String) throws -> Result {
            try name.withCString {
                options.preset = $0
                return try body(&options)
            }
        }
        switch preset {
        case .strict: return try named("strict")
        case .balanced: return try named("balanced")
        case .relaxed: return try named("relaxed")
        case .levels(let accept, let ceiling, let reject, let bias):
            let own = gaitauth_preset(accept: accept, ceiling: ceiling, reject: reject, bias: bias)
            return try withUnsafePointer(to: own) {
                options.own_preset = $0
                return try body(&options)
            }
        }
    }
}
