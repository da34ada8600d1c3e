import CGaitAuth
import Foundation

/// Who walked in a whole recording.
public struct Match: Equatable, Sendable {
    /// `unknown` if the recording cannot tell.
    public let state: TrustState
    /// Nil unless accepted.
    public let name: String?
    /// A log-likelihood ratio for each profile. Empty without walking.
    public let scores: [String: Double]
    /// In seconds.
    public let walking: TimeInterval
    public let reason: Reason?
    /// What would help; nil unless unknown.
    public let advice: String?
    public let gyroFault: Reason?
}

extension Model {
    /// With one profile, this verifies. `threshold` is the least score that names someone, in place of the model's.
    public func identify(_ recording: Samples, among profiles: [Profile], threshold: Double? = nil) throws -> Match {
        let (samples, copies) = (try CSamples(recording), profiles.map { Memory(copying: $0.data) })
        var (walk, match, scores) = (samples.value, gaitauth_match(), profiles.map { _ in Double.nan })
        let memory = Memory(size: gaitauth_identify_size(handle, copies.count, &walk))
        defer { withExtendedLifetime((samples, copies, memory)) {} }
        try check(
            withOptionalPointer(to: threshold) {
                gaitauth_identify(
                    memory.start, memory.size, handle, copies.map(\.bytes), copies.count, &walk, $0, &scores, &match)
            })
        return Match(
            state: TrustState(match.state),
            name: match.state == GAITAUTH_ACCEPTED ? String(array: match.name) : nil,
            scores: Dictionary(uniqueKeysWithValues: zip(profiles.map(\.name), scores).filter { !$0.1.isNaN }),
            walking: match.walking_s,
            reason: Reason(match.reason),
            advice: match.advice.map { String(cString: $0) },
            gyroFault: Reason(match.gyro_fault)
        )
    }
}
