import CGaitAuth
import Foundation

/// Tells whether the owner carries the phone. It keeps the clock, the sensors and the storage, so the app passes no
/// times and saves nothing. Samples are judged, and the Keychain is written, off the main queue.
@MainActor
public final class GaitSession {
    /// Called at each change.
    public var onStatus: ((Status) -> Void)?

    let feeder: Feeder
    /// Whatever must live as long as the session, such as subscriptions.
    var attachments: [Any] = []
    private let session: StoredSession
    private var isStarted = false
    private var problem: String?
    private var published: Status?

    public init(model: Model, options: Options = Options(), motion: MotionSource, store: SecureStore) {
        session = StoredSession(model: model, options: options, motion: motion, store: store)
        feeder = Feeder(session: session, motion: motion, wantsRecorder: options.usesRecorder)
        feeder.onProgress = { [weak self] error in
            Task { @MainActor [weak self] in
                if let error { self?.problem = "\(error)" }
                self?.statusNow()
            }
        }
    }

    /// True while the Keychain is locked too, since it may hold a profile.
    public var isEnrolled: Bool { statusNow().isEnrolled }

    /// Ask before each sensitive action, after `catchUp()`. An acceptance lapses even if samples have stopped.
    public func stateNow() -> TrustState { statusNow().state }

    @discardableResult
    public func statusNow() -> Status {
        var status: Status
        do {
            let (core, now) = try session.with { (gaitauth_session_status_at($0, $1), $1.wall_s) }
            status = Status(core)
            status.isRecording = feeder.records
            status.isCatchingUp = isStarted && status.isRecording && core.sampled_s < now - 2 * Feeder.recorderDelay
            status.problem = status.problem ?? problem
            if core.state_due && status != published { inBackground { $0.perform() } }
        } catch {
            status = Status(state: .rejected, isEnrolled: true, problem: "could not read what is stored: \(error)")
        }
        if status != published {
            published = status
            onStatus?(status)
        }
        return status
    }

    /// Reads the history that has arrived, and renews the recording for 12 hours.
    @discardableResult
    public func catchUp() async -> Status {
        await withCheckedContinuation { done in inBackground { $0.catchUp { done.resume() } } }
        return statusNow()
    }

    /// Makes a profile from `target` seconds of walking after now, and then follows the walk. The first walk must
    /// begin within five minutes. An enrolment that is under way goes on. Call it only just after a login.
    public func enroll(target: TimeInterval = 60) throws {
        let status = statusNow()
        if status.isEnrolled || !status.isEnrolling { try change { gaitauth_session_enroll($0, $1, nil, target) } }
        try start()
    }

    /// Follows the walk. Call it at each launch.
    public func start() throws {
        let status = statusNow()
        guard status.isEnrolled || status.isEnrolling else { throw GaitAuthError(GAITAUTH_NOT_ENROLLED) }
        isStarted = true
        inBackground { $0.start() }
    }

    /// Also abandons an enrolment. A rejection stays.
    public func stop() {
        isStarted = false
        try? session.with { session, _ in gaitauth_session_cancel(session) }
        inBackground {
            $0.stop()
            $0.perform()
        }
    }

    /// The owner proved who they are. Set `learn` only after Face ID or Touch ID, which vouches for the last walk.
    ///
    /// Returns whether the profile learned at once. With the recorder it learns later, when that walk has arrived.
    @discardableResult
    public func confirm(learn: Bool = false) throws -> Bool {
        let (lessons, isLate) = (counters().lessons, feeder.records)
        try change { session, now in
            let status = gaitauth_session_confirm(session, now, nil, nil, learn, nil)
            return isLate || status != GAITAUTH_OK ? status : gaitauth_session_caught_up(session, now, now.wall_s)
        }
        return counters().lessons > lessons
    }

    /// Learns the next `target` seconds of walking. It needs `confirm(learn: true)` in the minute before.
    public func teach(target: TimeInterval = 20) throws {
        try change { gaitauth_session_teach($0, $1, nil, target) }
    }

    /// The owner says "that was not me".
    public func deny() {
        try? change { gaitauth_session_deny($0, $1) }  // while the Keychain is locked, the state is rejected anyway
    }

    /// The unlocked phone is in use. Running that begins within 10 s is a snatch.
    public func reportUse() {
        try? session.call { gaitauth_session_report_use($0, $1, nil) }
        inBackground { $0.perform() }
    }

    /// Takes back the profile's last lesson.
    public func undo() throws {
        try change { session, _ in gaitauth_session_undo(session, nil) }
    }

    /// Deletes the profile and the state. It clears a rejection, so ask for a strong proof first.
    public func erase() throws {
        defer { statusNow() }
        (isStarted, problem) = (false, nil)
        try feeder.queue.sync { [feeder, session] in
            feeder.stop()
            try session.erase()
        }
    }

    public func counters() -> Counters {
        (try? session.with { session, _ in Counters(gaitauth_session_counters(session)) }) ?? Counters()
    }

    /// The profile, sealed for Python's `Profile.from_bytes(data, key)`.
    public func exportProfile(key: some SealingKey) throws -> Data {
        try key.seal(session.with { session, _ in try written { gaitauth_session_profile(session, 0, &$0) } })
    }

    private func change(_ body: (OpaquePointer, gaitauth_now) -> gaitauth_status) throws {
        defer { statusNow() }
        try session.call(body)
        problem = nil
        inBackground { $0.perform() }
    }

    private func inBackground(_ work: @escaping (Feeder) -> Void) {
        feeder.queue.async { [feeder] in work(feeder) }
    }
}
