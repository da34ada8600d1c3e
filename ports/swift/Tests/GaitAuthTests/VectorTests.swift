import XCTest

@testable import GaitAuth

final class VectorTests: XCTestCase {
    func testTheRulesOnTheStoredEmbeddings() throws {
        play(shipped, on: shipped.tabled, against: "expect")
    }

    func testTheWholeRuntimeOnItsOwnNetwork() {
        play(shipped, on: shipped.model, against: "firm")
    }

    func testAFineTuneRunsFromItsPackAndAnotherNetworkThroughTheHost() throws {
        try XCTSkipIf(contents(of: "\(fixtures)/own/vectors.json") == nil, "ports/swift/check makes these bundles")
        let (tuned, own) = (Vectors(folder: "\(fixtures)/fine-tuned"), Vectors(folder: "\(fixtures)/own"))
        play(tuned, on: tuned.model, against: "firm")
        play(own, on: own.tabled, against: "expect")
    }

    func testTheComparisonCanFail() {
        let expected: Fields = ["state": ["?", "accepted"], "trust": [0.5]]
        let near: Fields = ["state": ["rejected", "accepted"], "trust": [0.501]]
        XCTAssertEqual(differences(near, expected, ["trust": 0.005]), [])
        let wrongs: [Fields] = [
            ["state": ["unknown", "unknown"]], ["trust": [0.6]], ["trust": [Double.nan]], ["trust": [Double]()],
        ]
        for wrong in wrongs {
            XCTAssertEqual(differences(near.merging(wrong) { $1 }, expected, ["trust": 0.005]).count, 1, "\(wrong)")
        }
    }

    private func play(_ vectors: Vectors, on model: Model, against part: String) {
        var played = 0
        for (name, steps) in vectors.all["cases"] as! [String: [Fields]] {
            let player = Player(vectors, model: model)
            for (index, step) in steps.enumerated() where !Player.absentCalls.contains(step.text("call")) {
                let found = differences(player.play(step), step[part]!, vectors.all.fields("tolerances").fields(part))
                XCTAssertEqual(found.prefix(3), [], "\(name), step \(index) (\(step.text("call")))")
                played += 1
            }
        }
        XCTAssertGreaterThan(played, 100)
    }

    /// Only the expected keys count, and "?" matches anything.
    private func differences(_ actual: Any?, _ expected: Any, _ tolerances: Fields, key: String = "", path: String = "")
        -> [String]
    {
        switch (actual, expected) {
        case (_, let text as String) where text == "?": return []
        case (is NSNull, is NSNull): return []
        case (let actual as Fields, let expected as Fields):
            return expected.filter { $0.key != "sets" }.flatMap {  // the package does not show prototypes
                differences(actual[$0], $1, tolerances, key: tolerances[$0] == nil ? key : $0, path: "\(path).\($0)")
            }
        case (let actual as [Any], let expected as [Any]) where actual.count == expected.count:
            return actual.indices.flatMap {
                differences(actual[$0], expected[$0], tolerances, key: key, path: "\(path)[\($0)]")
            }
        case (let actual as String, let expected as String) where actual == expected: return []
        case (let actual as NSNumber, let expected as NSNumber)
        where abs(actual.doubleValue - expected.doubleValue) <= tolerances.number(key) ?? 0:
            return []
        default: return ["\(path) is \(actual ?? "missing"), not \(expected)"]
        }
    }
}
