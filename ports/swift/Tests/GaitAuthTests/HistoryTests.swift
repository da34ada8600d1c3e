import XCTest

@testable import GaitAuth

/// With the phone locked, on the recorder's history.
final class HistoryTests: XCTestCase {
    @MainActor private func enrolled(_ name: String = "demo") async throws -> (Phone, Walks) {
        let walks = try Walks(name)
        return (try await Phone.enrolled(walks, canRecord: true), walks)
    }

    @MainActor func testAnEnrolmentTakesOnlyLaterWalkingAndOutlivesTheProcess() async throws {
        let (phone, walks) = (Phone(canRecord: true), try Walks())
        phone.sensors.record(for: 3600)
        phone.walk(walks.thief)
        try phone.session.enroll()
        phone.walk(walks.enrolment)
        phone.relaunch()
        try phone.session.enroll()
        let status = await phone.open(after: 3600)
        XCTAssertEqual([status.isEnrolled, status.isRecording, status.isCatchingUp], [true, true, false])
        let profile = try Profile(phone.store.items["profile"]!, model: shipped.model)
        XCTAssertEqual(try shipped.model.identify(walks.thief, among: [profile]).state, .rejected)
    }

    @MainActor func testARealTheftHoursAgoIsKnownWhenTheAppOpens() async throws {
        let (phone, walks) = try await enrolled("real")
        phone.walk(walks.owner)
        let before = await phone.open(after: 200)
        phone.walk(walks.thief)
        phone.wait(5 * 3600)
        phone.relaunch()
        let after = await phone.open()
        XCTAssertEqual([before.state, after.state], [.unknown, .rejected])
    }

    @MainActor func testAConfirmationWaitsForTheWalkBeforeIt() async throws {
        for (learn, state) in [(false, TrustState.rejected), (true, .unknown)] {
            let (phone, walks) = try await enrolled()
            phone.walk(walks.thief)
            let early = await phone.open()
            XCTAssertEqual(early.state, .unknown, "what has not arrived is no evidence")
            try phone.session.confirm(learn: learn)
            phone.relaunch()
            let status = await phone.open(after: 200)
            XCTAssertEqual(status.state, state)
            XCTAssertEqual(status.missedRejection, .mismatch)
            XCTAssertEqual(phone.session.counters().lessons, learn ? 1 : 0)
        }
    }

    @MainActor func testAChangedDateHidesNoTheft() async throws {
        for days in [-1.0, 4] {
            let (phone, walks) = try await enrolled()
            phone.walk(walks.thief)
            phone.wait(200, dateMovedBy: days * 86_400)
            phone.relaunch()
            let status = await phone.open()
            XCTAssertEqual(status.state, .rejected)
        }
    }

    @MainActor func testAPhoneThatLosesItsRecorderGoesOnLive() async throws {
        let (phone, walks) = try await enrolled()
        phone.sensors.canRecord = false
        let status = await phone.open(after: 10)
        phone.walk(walks.owner)
        XCTAssertFalse(status.isRecording)
        XCTAssertEqual(phone.session.stateNow(), .accepted)
    }

    /// It prints its time, which means something only with `-c release`.
    @MainActor func testTwelveHoursAreReadInSlicesOffTheMainQueue() async throws {
        let (phone, walks) = try await enrolled()
        let rows = stride(from: 0, to: walks.owner.times.count, by: 2)  // at 50 Hz
        let walk = Samples(
            times: rows.map { walks.owner.times[$0] }, acceleration: rows.map { walks.owner.acceleration![$0] })
        let rest = Samples(times: walk.times, acceleration: walk.acceleration!.map { [0, 0, 9.8] + $0 / 500 })
        let start = phone.sensors.now.date
        phone.sensors.recorded = (0..<1440).map { (start + 30 * Double($0), $0 % 120 < 20 ? walk : rest) }
        let (walked, began) = (phone.session.counters().walking, clock())
        let status = await phone.open(after: 12 * 3600 + 180)
        print("12 hours, 2 of them walking, took \(Double(clock() - began) / Double(CLOCKS_PER_SEC)) s of CPU time")
        XCTAssertEqual(phone.session.counters().walking - walked, 7200, accuracy: 360)
        XCTAssertEqual([status.isCatchingUp, phone.sensors.ranOnMain], [false, false])
        XCTAssertLessThanOrEqual(phone.sensors.longestRequest, Feeder.slice)
    }
}
