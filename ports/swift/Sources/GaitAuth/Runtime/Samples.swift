import CGaitAuth
import Foundation

/// Readings in time order, in Android's units and sign: lying face up, z is +9.81.
public struct Samples: Sendable {
    public let times: [TimeInterval]
    public let acceleration: [SIMD3<Float>]?
    public let rotation: [SIMD3<Float>]?
    fileprivate let areApart: Bool

    /// Seconds, m/s² with gravity, and rad/s if there is a gyroscope.
    public init(times: [TimeInterval], acceleration: [SIMD3<Float>], rotation: [SIMD3<Float>]? = nil) {
        self.init(times, acceleration, rotation, apart: false)
    }

    /// For sensors that report apart. These wait up to 2 s, and until the next push, for the gyroscope's.
    public static func accelerometer(times: [TimeInterval], readings: [SIMD3<Float>]) -> Samples {
        Samples(times, readings, nil, apart: true)
    }

    public static func gyroscope(times: [TimeInterval], readings: [SIMD3<Float>]) -> Samples {
        Samples(times, nil, readings, apart: true)
    }

    private init(_ times: [TimeInterval], _ acceleration: [SIMD3<Float>]?, _ rotation: [SIMD3<Float>]?, apart: Bool) {
        self.times = times
        self.acceleration = acceleration
        self.rotation = rotation
        areApart = apart
    }

    func pieces(of count: Int) throws -> [Samples] {
        try requireEqualCounts()
        return stride(from: 0, to: times.count, by: count).map { start in
            let rows = start..<min(start + count, times.count)
            return Samples(
                Array(times[rows]), acceleration.map { Array($0[rows]) }, rotation.map { Array($0[rows]) },
                apart: areApart)
        }
    }

    fileprivate func requireEqualCounts() throws {
        for case let readings? in [acceleration, rotation] where readings.count != times.count {
            throw GaitAuthError(.input, "\(times.count) times need as many readings, not \(readings.count)")
        }
    }

    func push(with body: (UnsafePointer<gaitauth_samples>) -> gaitauth_status) throws {
        let copy = try CSamples(self)
        defer { withExtendedLifetime(copy) {} }
        if !times.isEmpty { try check(withUnsafePointer(to: copy.value, body)) }
    }
}

/// Samples as C reads them. `value` is good for as long as this lives.
final class CSamples {
    private let times: Memory
    private let acceleration: Memory?
    private let rotation: Memory?
    private let count: Int
    private let areApart: Bool

    init(_ samples: Samples) throws {
        try samples.requireEqualCounts()
        // A SIMD3 is padded to four numbers, so C cannot read an array of them.
        func flat(_ readings: [SIMD3<Float>]) -> Memory {
            let memory = Memory(size: 3 * readings.count * MemoryLayout<Float>.size)
            let numbers = memory.start.bindMemory(to: Float.self, capacity: 3 * readings.count)
            for (row, reading) in readings.enumerated() {
                (numbers[3 * row], numbers[3 * row + 1], numbers[3 * row + 2]) = (reading.x, reading.y, reading.z)
            }
            return memory
        }
        times = Memory(copying: samples.times.withUnsafeBytes { Data($0) })
        acceleration = samples.acceleration.map(flat)
        rotation = samples.rotation.map(flat)
        count = samples.times.count
        areApart = samples.areApart
    }

    var value: gaitauth_samples {
        gaitauth_samples(
            count: count,
            time_s: times.start.assumingMemoryBound(to: Double.self),
            acc: acceleration?.start.assumingMemoryBound(to: Float.self),
            gyro: rotation?.start.assumingMemoryBound(to: Float.self),
            apart: areApart
        )
    }
}

/// How many samples one sensor may be ahead of the other: over 10 s at 400 Hz.
let backlog = 4096
