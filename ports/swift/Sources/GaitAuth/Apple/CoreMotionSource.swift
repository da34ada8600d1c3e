#if canImport(CoreMotion) && os(iOS)
import Combine
import CoreMotion
import UIKit

/// `CMSensorRecorder`'s history, and live device motion at 50 Hz.
public final class CoreMotionSource: MotionSource {
    private let manager: CMMotionManager
    private let recorder = CMSensorRecorder()
    private var stamps = MotionClock()

    /// Pass the app's own manager if it has one: Apple asks for one in each app.
    public init(manager: CMMotionManager = CMMotionManager()) {
        self.manager = manager
    }

    /// Unlike `systemUptime`, CLOCK_MONOTONIC_RAW runs while the phone sleeps.
    public var now: Now {
        Now(steady: TimeInterval(clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW)) / 1e9, date: Date().timeIntervalSince1970)
    }

    /// The first request to record asks the user, so a permission that is still open counts as given.
    public var canRecord: Bool {
        CMSensorRecorder.isAccelerometerRecordingAvailable()
            && [.authorized, .notDetermined].contains(CMSensorRecorder.authorizationStatus())
    }

    public func record(for duration: TimeInterval) {
        recorder.recordAccelerometer(forDuration: duration)
    }

    public func history(from start: TimeInterval, to end: TimeInterval) -> Samples {
        var (times, readings) = ([TimeInterval](), [SIMD3<Double>]())
        autoreleasepool {
            let (from, to) = (Date(timeIntervalSince1970: start), Date(timeIntervalSince1970: end))
            guard let list = recorder.accelerometerData(from: from, to: to) else { return }
            for case let sample as CMRecordedAccelerometerData in IteratorSequence(NSFastEnumerationIterator(list)) {
                times.append(sample.startDate.timeIntervalSince1970)
                readings.append(SIMD3(sample.acceleration.x, sample.acceleration.y, sample.acceleration.z))
            }
        }
        return Samples(times: times, recorded: readings)
    }

    public func start(on queue: DispatchQueue, _ handler: @escaping (Result<Samples, Error>) -> Void) {
        guard manager.isDeviceMotionAvailable else {
            return handler(.failure(GaitAuthError(.input, "this device has no motion sensors")))
        }
        let operations = OperationQueue()
        (operations.underlyingQueue, operations.maxConcurrentOperationCount) = (queue, 1)
        manager.deviceMotionUpdateInterval = 0.02
        manager.startDeviceMotionUpdates(to: operations) { [weak self] motion, error in
            if let error { handler(.failure(error)) }
            guard let self, let motion else { return }
            let uptime = ProcessInfo.processInfo.systemUptime
            let (user, gravity, rate) = (motion.userAcceleration, motion.gravity, motion.rotationRate)
            let samples = Samples(
                time: self.stamps.date(of: motion.timestamp, uptime: uptime, now: self.now),
                userAcceleration: SIMD3(user.x, user.y, user.z),
                gravity: SIMD3(gravity.x, gravity.y, gravity.z),
                rotationRate: SIMD3(rate.x, rate.y, rate.z)
            )
            handler(.success(samples))
        }
    }

    public func stop() {
        manager.stopDeviceMotionUpdates()
    }
}

extension GaitSession {
    /// With Core Motion and the Keychain. It catches up, and reports use, as the app opens and closes.
    public convenience init(options: Options = Options(), model: Model? = nil) throws {
        self.init(model: try model ?? .shipped(), options: options, motion: CoreMotionSource(), store: KeychainStore())
        attachments = [UIApplication.didBecomeActiveNotification, UIApplication.willResignActiveNotification].map {
            NotificationCenter.default.publisher(for: $0).sink { [weak self] _ in
                Task { @MainActor [weak self] in
                    self?.reportUse()
                    await self?.catchUp()
                }
            }
        }
    }
}
#endif
