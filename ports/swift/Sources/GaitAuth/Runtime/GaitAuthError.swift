import CGaitAuth
import Foundation

public struct GaitAuthError: LocalizedError, CustomStringConvertible, Equatable {
    public enum Kind: Equatable, Sendable {
        /// An argument or the samples.
        case input
        /// Time ran backwards. Call `resetClock()` if the clock restarted.
        case clock
        case notEnoughWalking
        /// A faulty sensor or a machine made the motion.
        case implausibleWalk(Reason)
        case model
        /// A profile or a snapshot.
        case profile
        case storage
    }

    public let kind: Kind
    /// The cause and, where there is one, the cure.
    public let description: String

    public var errorDescription: String? { description }

    init(_ kind: Kind, _ description: String) {
        self.kind = kind
        self.description = description
    }

    init(_ status: gaitauth_status) {
        description = String(cString: gaitauth_status_message(status))
        switch status {
        case GAITAUTH_CLOCK_ERROR: kind = .clock
        case GAITAUTH_NOT_ENOUGH_WALKING: kind = .notEnoughWalking
        case GAITAUTH_IMPLAUSIBLE_WALK: kind = .implausibleWalk(.notHuman)
        case GAITAUTH_NOT_A_PACK, GAITAUTH_UNSUPPORTED_MODEL, GAITAUTH_UNSUPPORTED_KERNELS, GAITAUTH_NO_NETWORK,
            GAITAUTH_NETWORK_FAILED:
            kind = .model
        case GAITAUTH_WRONG_KIND, GAITAUTH_DAMAGED, GAITAUTH_TOO_NEW, GAITAUTH_OLD_MODEL, GAITAUTH_OTHER_MODEL,
            GAITAUTH_SEALED, GAITAUTH_NOTHING_TO_UNDO:
            kind = .profile
        default: kind = .input
        }
    }
}
