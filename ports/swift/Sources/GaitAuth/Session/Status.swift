import CGaitAuth
import Foundation

extension GaitSession {
    public struct Status: Equatable, Sendable {
        public var state = TrustState.unknown
        /// From 0 to 1, for display. Act on `state`.
        public var trust = 0.0
        public var reason: Reason?
        /// Why history from before the last confirmation rejected the phone, if it did.
        public var missedRejection: Reason?
        /// Why the gyroscope is being left out.
        public var gyroFault: Reason?
        public var isEnrolled = false
        /// An enrolment is under way, or if `isEnrolled`, a lesson.
        public var isEnrolling = false
        /// Of that, or of the one that has just finished.
        public var enrolment: Enroller.Progress?
        /// Whether walks with the phone locked are seen. If not, only those while the app runs are.
        public var isRecording = false
        /// Whether history that has arrived is still unread, so that the state may yet change.
        public var isCatchingUp = false
        /// What last went wrong in the background. Confirming, enrolling and erasing clear it.
        public var problem: String?
    }

    /// For a pilot. They hold no personal data.
    public struct Counters: Equatable, Sendable {
        /// Confirmations, by the state that they met.
        public var unlocks: [TrustState: Int] = [:]
        public var rejections: [Reason: Int] = [:]
        public var lessons = 0
        /// In seconds.
        public var walking: TimeInterval = 0
    }
}

extension GaitSession.Status {
    init(_ status: gaitauth_session_status) {
        self.init(
            state: TrustState(status.state),
            trust: status.trust,
            reason: Reason(status.reason),
            missedRejection: Reason(status.missed_rejection),
            gyroFault: Reason(status.gyro_fault),
            isEnrolled: status.enrolled,
            isEnrolling: status.enrolling,
            enrolment: status.enrolling || status.progress.done ? Enroller.Progress(status.progress) : nil,
            problem: gaitauth_problem_message(status.problem).map { String(cString: $0) }
        )
    }
}

extension GaitSession.Counters {
    init(_ counters: gaitauth_counters) {
        func counts<Key>(_ array: some Any, key: (UInt32) -> Key?) -> [Key: Int] {
            let numbers = withUnsafeBytes(of: array) { Array($0.bindMemory(to: UInt32.self)) }
            return numbers.enumerated().reduce(into: [:]) { found, each in
                if each.element > 0, let key = key(UInt32(each.offset)) { found[key] = Int(each.element) }
            }
        }
        self.init(
            unlocks: counts(counters.unlocks) { TrustState(gaitauth_state(rawValue: $0)) },
            rejections: counts(counters.rejections) { Reason(gaitauth_reason(rawValue: $0)) },
            lessons: Int(counters.lessons),
            walking: counters.walking_s
        )
    }
}
