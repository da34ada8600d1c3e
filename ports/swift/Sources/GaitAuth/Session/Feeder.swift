import CGaitAuth
import Foundation

/// Feeds a session from recorded history, or else from live samples, and saves it. All of it runs on `queue`.
final class Feeder: @unchecked Sendable {
    /// Apple's limits: the longest recording, and how late its samples may arrive.
    static let (longestRecording, recorderDelay): (TimeInterval, TimeInterval) = (12 * 3600, 180)
    /// History is read and saved a slice at a time, so memory stays small and a suspension loses little work.
    static let slice: TimeInterval = 600
    private static let (pollInterval, reportInterval): (TimeInterval, TimeInterval) = (15, 0.5)
    private static let samplesPerPush = 500  // bounds how long the main thread can wait for the session's lock

    let queue = DispatchQueue(label: "org.gaitauth", qos: .utility)
    /// Called after each piece of work, with what went wrong in it.
    var onProgress: (Error?) -> Void = { _ in }

    private let session: StoredSession
    private let motion: MotionSource
    private let wantsRecorder: Bool
    private var timer: DispatchSourceTimer?
    private var isLive = false

    init(session: StoredSession, motion: MotionSource, wantsRecorder: Bool) {
        self.session = session
        self.motion = motion
        self.wantsRecorder = wantsRecorder
    }

    deinit {
        stop()
    }

    var records: Bool { wantsRecorder && motion.canRecord }

    func start() {
        if timer == nil {
            timer = DispatchSource.makeTimerSource(queue: queue)
            timer?.schedule(deadline: .now() + Self.pollInterval, repeating: Self.pollInterval)
            timer?.setEventHandler { [weak self] in self?.catchUp() }
            timer?.resume()
        }
        catchUp()
    }

    func stop() {
        timer?.cancel()
        timer = nil
        motion.stop()
        isLive = false
    }

    /// Renews the recording, and reads what is new of it. Other work may run between slices.
    func catchUp(then done: @escaping () -> Void = {}) {
        guard timer != nil else { return done() }
        guard records else {
            if !isLive { listen() }
            perform { try session.call { gaitauth_session_caught_up($0, $1, $1.wall_s) } }
            return done()
        }
        if isLive { motion.stop() }
        isLive = false
        motion.record(for: Self.longestRecording)
        readSlices(then: done)
    }

    /// Does `work`, saves what is due, and reports.
    func perform(_ work: () throws -> Void = {}) {
        let (worked, saved) = (Result(catching: work), Result(catching: session.save))
        do {
            try worked.get()
            try saved.get()
            onProgress(nil)
        } catch {
            onProgress(error)
        }
    }

    private func listen() {
        isLive = true
        var reported = -TimeInterval.infinity
        motion.start(on: queue) { [weak self] samples in
            guard let self else { return }
            let (pushed, now) = (Result { try self.push(samples.get()) }, motion.now.steady)
            // Samples come one by one, and waking the main queue for each would be waste.
            if case .success = pushed, now < reported + Self.reportInterval { return }
            reported = now
            perform(pushed.get)
        }
    }

    private func readSlices(then done: @escaping () -> Void) {
        var hasMore = false
        perform {
            let now = motion.now.date
            let sampled = try session.with { gaitauth_session_status_at($0, $1).sampled_s }
            let start = max(sampled, now - StoredSession.historyKept)
            let (end, arrived) = (min(start + Self.slice, now), now - Self.recorderDelay)
            if start < end { try push(motion.history(from: start, to: end)) }
            // Later samples may still be on their way, so only these are known to be all.
            try session.call { gaitauth_session_caught_up($0, $1, min(end, arrived)) }
            hasMore = end < arrived
        }
        guard hasMore, timer != nil else { return done() }
        queue.async { self.readSlices(then: done) }
    }

    private func push(_ samples: Samples) throws {
        for piece in try samples.pieces(of: Self.samplesPerPush) {
            try session.with { session, now in try piece.push { gaitauth_session_push(session, now, $0, nil, nil) } }
        }
    }
}
