import XCTest

@testable import GaitAuth

let fixtures = "ports/swift/.build/fixtures"

/// An enrolment, a later walk of the same person, and a thief's, each from time 0.
struct Walks {
    let enrolment: Samples
    let owner: Samples
    let thief: Samples

    init(_ name: String = "demo") throws {
        guard let all = json(at: "\(fixtures)/\(name).json") else {
            throw XCTSkip("ports/swift/check writes the walks, and the real ones only with GAITAUTH_TEST_DATA")
        }
        func samples(_ key: String) -> Samples {
            let fields = all.fields(key)
            let rows = ["acc", "gyro"].map { (fields[$0] as! [[NSNumber]]).map { SIMD3($0.map(\.floatValue)) } }
            let times = (fields["times"] as! [NSNumber]).map(\.doubleValue)
            return Samples(times: times, acceleration: rows[0], rotation: rows[1])
        }
        (enrolment, owner, thief) = (samples("enrolment"), samples("owner"), samples("thief"))
    }
}

/// Sensors that behave as Apple's headers say: 12 hours for each request, and samples three minutes late.
final class Sensors: MotionSource {
    var now = Now(steady: 1000, date: 1.8e9)
    var canRecord = true
    var recordsUntil = 0.0
    var recorded: [(start: TimeInterval, walk: Samples)] = []
    var live: ((Result<Samples, Error>) -> Void)?
    var longestRequest = 0.0
    var ranOnMain = false

    func record(for duration: TimeInterval) { recordsUntil = now.date + min(duration, 12 * 3600) }
    func start(on queue: DispatchQueue, _ handler: @escaping (Result<Samples, Error>) -> Void) { live = handler }
    func stop() { live = nil }

    func history(from start: TimeInterval, to end: TimeInterval) -> Samples {
        (longestRequest, ranOnMain) = (max(longestRequest, end - start), ranOnMain || Thread.isMainThread)
        var (times, readings) = ([TimeInterval](), [SIMD3<Float>]())
        let end = min(end, now.date - 180)
        for (origin, walk) in recorded where origin <= end && origin + walk.times.last! > start {
            for (time, reading) in zip(walk.times, walk.acceleration!)
            where origin + time > start && origin + time <= end {
                times.append(origin + time)
                readings.append(reading)
            }
        }
        return Samples(times: times, acceleration: readings)
    }
}

final class Store: SecureStore {
    struct Locked: Error {}
    var items: [String: Data] = [:]
    var canRead = true
    var canWrite = true

    func read(_ item: String) throws -> Data? {
        guard canRead else { throw Locked() }
        return items[item]
    }

    func write(_ item: String, _ data: Data?) throws {
        guard canWrite || data == nil else { throw Locked() }
        items[item] = data
    }
}

/// A phone whose app runs the real session. Only the hardware and the Keychain are made up.
@MainActor
final class Phone {
    let (sensors, store) = (Sensors(), Store())
    var session: GaitSession!

    init(canRecord: Bool) {
        sensors.canRecord = canRecord
        relaunch()
    }

    static func enrolled(_ walks: Walks, canRecord: Bool) async throws -> Phone {
        let phone = Phone(canRecord: canRecord)
        try phone.session.enroll()
        phone.walk(walks.enrolment)
        let status = await phone.open(after: 200)
        XCTAssertTrue(status.isEnrolled)
        return phone
    }

    /// As the README's app does.
    func relaunch() {
        if session != nil { session.feeder.queue.sync(execute: session.feeder.stop) }
        session = GaitSession(model: shipped.model, motion: sensors, store: store)
        try? session.start()
        settle()
    }

    @discardableResult
    func open(after seconds: TimeInterval = 0) async -> GaitSession.Status {
        wait(seconds)
        return await session.catchUp()
    }

    func wait(_ seconds: TimeInterval, dateMovedBy moved: TimeInterval = 0) {
        settle()
        sensors.now = Now(steady: sensors.now.steady + seconds, date: sensors.now.date + seconds + moved)
    }

    func walk(_ walk: Samples) {
        settle()
        let start = sensors.now.date + 0.01
        if start < sensors.recordsUntil { sensors.recorded.append((start, walk)) }
        wait(walk.times.last! + 0.01)
        let dated = Samples(
            times: walk.times.map { start + $0 }, acceleration: walk.acceleration!, rotation: walk.rotation)
        session.feeder.queue.sync { sensors.live?(.success(dated)) }
    }

    func settle() {
        session.feeder.queue.sync {}
    }
}
