import Foundation

@testable import GaitAuth

typealias Fields = [String: Any]

let checkout = (0..<5).reduce(URL(fileURLWithPath: #filePath)) { url, _ in url.deletingLastPathComponent() }
let shipped = Vectors(folder: "models/mobile-2")

func contents(of path: String) -> Data? { try? Data(contentsOf: checkout.appendingPathComponent(path)) }
func json(at path: String) -> Fields? {
    contents(of: path).map { try! JSONSerialization.jsonObject(with: $0) as! Fields }
}

/// A bundle's reference vectors, whose layout docs/porting.md gives.
final class Vectors {
    let all: Fields
    let pack: Data
    lazy var key = makeKey(all.data("key"))
    lazy var streams = all.fields("streams").mapValues { Stream($0 as! Fields) }
    /// On the pack's weights.
    lazy var model = try! Model(pack: pack, predecessors: predecessors)
    /// With the vectors' table as the host's network.
    lazy var tabled = try! Model(pack: pack, predecessors: predecessors, network: Self.table(all))
    private lazy var predecessors = [all["predecessor"] as? Fields].compactMap { $0 }.map {
        try! Model(pack: contents(of: "models/mobile-1/model.pack")!, network: Self.table($0))
    }

    init(folder: String) {
        (all, pack) = (json(at: "\(folder)/vectors.json")!, contents(of: "\(folder)/model.pack")!)
    }

    func profile(_ name: String) throws -> Profile {
        let stored = all.fields("profiles").fields(name)
        let data = stored.data("data")
        return try Profile(stored["sealed"] as! Bool ? key.unseal(data) : data, model: tabled)
    }

    private static func table(_ fields: Fields) -> Model.Network {
        struct NotInTheTable: Error {}
        let rows = (fields["graph"] as! [Fields]).map(Row.init)
        return { window in
            let row = rows.first { row in row.input.indices.allSatisfy { abs(row.input[$0] - window[25 * $0]) <= 1e-3 }
            }
            guard let row else { throw NotInTheTable() }
            return row.outputs
        }
    }

    /// What the graph gave for one window.
    struct Row {
        let input: [Float]
        let outputs: Model.Outputs

        init(_ fields: Fields) {
            input = fields.array("input")
            let stored = (fields.array("embedding") as [Int8]).map(Float.init)
            let length = stored.reduce(0) { $0 + $1 * $1 }.squareRoot()
            outputs = Model.Outputs(
                embedding: stored.map { $0 / length },
                walking: Float(fields.number("walking")!),
                running: Float(fields.number("running") ?? 0),
                stairs: Float(fields.number("stairs") ?? 0),
                carry: (fields["carry"] as? [NSNumber]).map { SIMD3($0.map(\.floatValue)) } ?? .zero
            )
        }
    }

    struct Stream {
        let times: [Double]
        let acceleration: [SIMD3<Float>]
        let rotation: [SIMD3<Float>]?
        let gyroscopeTimes: [Double]?

        init(_ fields: Fields) {
            func seconds(_ key: String) -> [Double] { (fields.array(key) as [Int32]).map { Double($0) / 1e6 } }
            func readings(_ key: String, step: Float) -> [SIMD3<Float>] {
                let counts = (fields.array(key) as [Int16]).map { Float($0) * step }
                return stride(from: 0, to: counts.count, by: 3).map {
                    SIMD3(counts[$0], counts[$0 + 1], counts[$0 + 2])
                }
            }
            times = seconds("time_us")
            acceleration = readings("acc", step: 1 / 256)
            rotation = fields["gyro"] == nil ? nil : readings("gyro", step: 1 / 1024)
            gyroscopeTimes = fields["gyro_time_us"] == nil ? nil : seconds("gyro_time_us")
        }

        var length: Int { Int(times.last!) + 1 }

        /// In chunks of `seconds`, the accelerometer first.
        func chunks(from: Int = 0, to: Int? = nil, shift: Double = 0, seconds: Int = 1) -> [Samples] {
            let end = to ?? length
            return stride(from: from, to: end, by: seconds).flatMap { start -> [Samples] in
                let span = Double(start)..<Double(min(start + seconds, end))
                func rows(_ times: [Double]) -> Range<Int> {
                    let bounds = [span.lowerBound, span.upperBound].map { edge in times.prefix { $0 < edge }.count }
                    return bounds[0]..<bounds[1]
                }
                let own = rows(times)
                let (stamps, readings) = (times[own].map { $0 + shift }, Array(acceleration[own]))
                guard let gyroscopeTimes, let rotation else {
                    return [Samples(times: stamps, acceleration: readings, rotation: rotation.map { Array($0[own]) })]
                }
                let other = rows(gyroscopeTimes)
                return [
                    .accelerometer(times: stamps, readings: readings),
                    .gyroscope(times: gyroscopeTimes[other].map { $0 + shift }, readings: Array(rotation[other])),
                ]
            }
        }
    }
}

extension Fields {
    func fields(_ key: String) -> Fields { self[key] as! Fields }
    func text(_ key: String) -> String { self[key] as! String }
    func number(_ key: String) -> Double? { (self[key] as? NSNumber)?.doubleValue }
    func data(_ key: String) -> Data { Data(base64Encoded: text(key))! }
    func array<Element>(_ key: String) -> [Element] {
        data(key).withUnsafeBytes { Array($0.bindMemory(to: Element.self)) }
    }
}
