import CGaitAuth
import Foundation

public struct Decision: Equatable, Sendable {
    /// The end of the window behind it, on the samples' clock.
    public let time: TimeInterval
    public let state: TrustState
    /// Who carries the phone; nil unless accepted.
    public let name: String?
    /// From 0 to 1, for display. Act on `state`.
    public let trust: Double
    public let activity: ActivityKind
    /// Nil unless walking.
    public let carry: Carry?
    /// This window's log-likelihood ratio; nil if it gave no evidence.
    public let score: Double?
    public let reason: Reason?
    /// Why the gyroscope is being left out.
    public let gyroFault: Reason?

    init(_ decision: gaitauth_decision) {
        time = decision.time_s
        state = TrustState(decision.state)
        name = decision.name.map { String(cString: $0) }
        trust = decision.trust
        activity = ActivityKind(spelled: gaitauth_activity_name(decision.activity)) ?? .other
        carry = Carry(spelled: gaitauth_carry_name(decision.carry))
        score = decision.has_score ? decision.score : nil
        reason = Reason(decision.reason)
        gyroFault = Reason(decision.gyro_fault)
    }
}

/// What the runtime asks of the host until the next decision.
public struct Needs: Equatable, Sendable {
    public let gyroscope: Bool
    /// The accelerometer may stop too, until a motion interrupt.
    public let wakeOnMotion: Bool
    /// How long samples may be held back.
    public let maxLatency: TimeInterval
}

extension Reason {
    init?(_ reason: gaitauth_reason) {
        self.init(spelled: gaitauth_reason_name(reason))
    }

    /// Whether the samples are at fault, so that no amount of walking will help.
    public var isFault: Bool { advice != nil }

    /// A fault's cause and cure.
    public var advice: String? {
        let value = (0..<UInt32(GAITAUTH_REASON_SLOTS)).lazy.map(gaitauth_reason.init(rawValue:)).first {
            Reason($0) == self
        }
        return value.flatMap(gaitauth_reason_advice).map { String(cString: $0) }
    }
}

extension TrustState {
    init(_ state: gaitauth_state) {
        self = TrustState(spelled: gaitauth_state_name(state)) ?? .unknown
    }
}
