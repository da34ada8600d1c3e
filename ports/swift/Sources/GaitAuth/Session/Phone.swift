import CGaitAuth
import Foundation

/// One reading of both clocks, in seconds.
public struct Now: Sendable {
    /// On a clock that runs through sleep, and that the phone's holder cannot set.
    public let steady: TimeInterval
    /// Since 1970. Samples are stamped with this.
    public let date: TimeInterval

    public init(steady: TimeInterval, date: TimeInterval) {
        self.steady = steady
        self.date = date
    }

    var c: gaitauth_now { gaitauth_now(steady_s: steady, wall_s: date) }
}

/// The clocks and the sensors. Any thread may read its properties; the calls come on the session's queue.
public protocol MotionSource: AnyObject {
    var now: Now { get }

    /// Whether the phone can record while the app is suspended, and the user allows it.
    var canRecord: Bool { get }
    func record(for duration: TimeInterval)
    /// What has arrived of the samples after `start`, up to `end`.
    func history(from start: TimeInterval, to end: TimeInterval) -> Samples

    /// `handler` gets live samples on `queue`, until `stop()`.
    func start(on queue: DispatchQueue, _ handler: @escaping (Result<Samples, Error>) -> Void)
    func stop()
}

/// What outlives the process. It must be encrypted, and must not move to another device.
public protocol SecureStore {
    /// Nil if there is no such item. It throws if it cannot tell.
    func read(_ item: String) throws -> Data?
    /// Nil deletes the item.
    func write(_ item: String, _ data: Data?) throws
}
