import Foundation

/// Core Motion's acceleration is in g, and points the other way from Android's. Its rotation agrees.
private let toAndroid = -9.80665

extension Samples {
    /// One `CMDeviceMotion`.
    public init(
        time: TimeInterval, userAcceleration: SIMD3<Double>, gravity: SIMD3<Double>, rotationRate: SIMD3<Double>
    ) {
        let acceleration = toAndroid * (userAcceleration + gravity)
        self.init(times: [time], acceleration: [SIMD3<Float>(acceleration)], rotation: [SIMD3<Float>(rotationRate)])
    }

    /// Some `CMRecordedAccelerometerData`.
    public init(times: [TimeInterval], recorded: [SIMD3<Double>]) {
        self.init(times: times, acceleration: recorded.map { SIMD3<Float>(toAndroid * $0) })
    }
}

/// Turns Core Motion's live stamps into dates.
struct MotionClock {
    private var offset = 0.0

    mutating func date(of stamp: TimeInterval, uptime: TimeInterval, now: Now) -> TimeInterval {
        // Apple says only that stamps count from boot. One that is ahead of the uptime has counted the time asleep.
        let seen = now.date - (stamp > uptime + 0.1 ? now.steady : uptime)
        // Smaller changes are noise from reading the clocks in turn.
        if abs(seen - offset) > 0.1 { offset = seen }
        return stamp + offset
    }
}
