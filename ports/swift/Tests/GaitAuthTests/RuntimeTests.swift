import CGaitAuth
import XCTest

@testable import GaitAuth

final class RuntimeTests: XCTestCase {
    func testAnIPhoneLyingFaceUpReadsAsAndroidDoes() {
        let sample = Samples(time: 1, userAcceleration: [0.5, 0, 0], gravity: [0, 0, -1], rotationRate: [1, 2, 3])
        XCTAssertEqual(sample.acceleration, [[-4.903325, 0, 9.80665]])
        XCTAssertEqual(sample.rotation, [[1, 2, 3]])
        XCTAssertEqual(Samples(times: [1], recorded: [[0, 0, -1]]).acceleration, [[0, 0, 9.80665]])
    }

    func testTimeAsleepIsCountedOnceWhicheverClockStampsAreOn() {
        var clock = MotionClock()
        XCTAssertEqual(clock.date(of: 99.5, uptime: 100, now: Now(steady: 100, date: 9100)), 9099.5)
        XCTAssertEqual(clock.date(of: 100, uptime: 100.5, now: Now(steady: 100.5, date: 9100.51)), 9100)
        XCTAssertEqual(clock.date(of: 100.5, uptime: 101, now: Now(steady: 3701, date: 12701)), 12700.5)
        XCTAssertEqual(clock.date(of: 3701.5, uptime: 102, now: Now(steady: 3702, date: 12702)), 12701.5)
    }

    func testTheReasonsAreTheCores() {
        let named = (0..<64).map { gaitauth_reason(rawValue: $0) }.filter { gaitauth_reason_name($0) != nil }
        XCTAssertEqual(
            Reason.allCases.map(\.rawValue).sorted(), named.map { String(cString: gaitauth_reason_name($0)) }.sorted())
        XCTAssertEqual([Reason.wrongUnit, .match].map(\.isFault), [true, false])
    }

    func testMisuseThrowsItsKindOfError() throws {
        func refuses(_ kind: GaitAuthError.Kind, line: UInt = #line, _ misuse: () throws -> Any?) {
            XCTAssertThrowsError(try misuse(), line: line) {
                XCTAssertEqual(($0 as? GaitAuthError)?.kind, kind, line: line)
            }
        }
        let (model, owner) = (shipped.model, try shipped.profile("owner"))
        let auth = try Authenticator(model: model, profiles: [owner])
        refuses(.model) { try Model(pack: Data()) }
        refuses(.model) { try Model(pack: Vectors(folder: "models/mobile-1").pack) }
        refuses(.profile) { try Profile(Data(), model: model) }
        refuses(.profile) { try auth.restore(owner.data) }
        refuses(.notEnoughWalking) { try Enroller(model: model).finish() }
        refuses(.input) { try Authenticator(model: model, profiles: []) }
        refuses(.input) { try Authenticator(model: model, profiles: [owner], options: Options(lapse: 0)) }
        refuses(.input) { try auth.confirm("owner\0 or not", at: 0) }
        refuses(.input) { try auth.push(Samples(times: [1, 2], acceleration: [.zero])) }
        refuses(.input) { try auth.push(Samples(times: [1], acceleration: [[.nan, 0, 0]])) }
        try auth.push(Samples(times: [100], acceleration: [.zero]))
        refuses(.clock) { try auth.push(Samples(times: [1], acceleration: [.zero])) }
    }
}
