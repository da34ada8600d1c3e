import XCTest

@testable import GaitAuth

/// With live samples, as on a phone without the recorder.
final class SessionTests: XCTestCase {
    @MainActor private func enrolled() async throws -> (Phone, Walks) {
        let walks = try Walks()
        return (try await Phone.enrolled(walks, canRecord: false), walks)
    }

    @MainActor private func handOver(_ walks: Walks) async throws {
        let phone = try await Phone.enrolled(walks, canRecord: false)
        phone.walk(walks.owner)
        XCTAssertEqual(phone.session.stateNow(), .accepted)
        phone.walk(walks.thief)
        XCTAssertEqual(phone.session.statusNow().reason, .mismatch)
        XCTAssertEqual(phone.session.counters().rejections, [.mismatch: 1])
    }

    @MainActor func testTheDemosHandOver() async throws { try await handOver(Walks()) }

    @MainActor func testARealHandOver() async throws { try await handOver(Walks("real")) }

    @MainActor func testAnAcceptanceLapsesAndDoesNotOutliveTheProcess() async throws {
        let (phone, walks) = try await enrolled()
        XCTAssertFalse(phone.session.statusNow().isRecording)
        phone.walk(walks.owner)
        phone.wait(61)
        XCTAssertEqual(phone.session.statusNow().reason, .lapsed)
        phone.walk(walks.owner)
        phone.relaunch()
        XCTAssertEqual(phone.session.stateNow(), .unknown)
    }

    @MainActor func testAThiefWhoKillsTheAppEvery5SecondsIsRejectedUntilAConfirmation() async throws {
        let (phone, walks) = try await enrolled()
        try phone.session.confirm()
        for _ in 0..<6 {
            phone.relaunch()
            phone.walk(try walks.thief.pieces(of: 500)[0])
        }
        phone.relaunch()
        phone.walk(walks.owner)
        XCTAssertEqual(phone.session.stateNow(), .rejected)
        try phone.session.confirm()
        XCTAssertEqual(phone.session.stateNow(), .accepted)
    }

    @MainActor func testADamagedOrMissingItemRejects() async throws {
        let (phone, _) = try await enrolled()
        let intact = phone.store.items
        for (item, word) in ["profile": "profile", "snapshot": "state"] {
            for damaged in [nil, intact[item]!.dropLast()] {
                phone.store.items = intact
                phone.store.items[item] = damaged
                phone.relaunch()
                XCTAssertEqual(phone.session.stateNow(), .rejected)
                XCTAssertEqual(phone.session.statusNow().problem?.contains(word), true)
            }
        }
    }

    @MainActor func testALockedKeychainRejectsAndLosesNothing() async throws {
        let (phone, _) = try await enrolled()
        let profile = phone.store.items["profile"]
        phone.store.canRead = false
        phone.relaunch()
        XCTAssertEqual(phone.session.stateNow(), .rejected)
        XCTAssertThrowsError(try phone.session.enroll())
        phone.settle()
        phone.store.canRead = true
        XCTAssertEqual(phone.session.stateNow(), .unknown)
        XCTAssertEqual(phone.store.items["profile"], profile)
    }

    @MainActor func testARejectionThatCannotBeSavedStillOutlivesTheProcess() async throws {
        let (phone, _) = try await enrolled()
        phone.store.canWrite = false
        phone.session.deny()
        phone.relaunch()
        XCTAssertEqual(phone.session.stateNow(), .rejected)
    }

    @MainActor func testWhatTheFirstReleaseStoredOpensWhole() async throws {
        let (phone, walks) = (Phone(canRecord: false), try Walks())
        let stored = ["profile": "profile-2.gait", "snapshot": "snapshot-2.bin"]
        phone.store.items = stored.mapValues { contents(of: "tests/runtime/stored/\($0)")! }
        phone.relaunch()
        phone.walk(walks.owner)
        XCTAssertEqual(phone.session.stateNow(), .accepted)
        XCTAssertNoThrow(try phone.session.undo())
    }

    @MainActor func testLessonsAreSavedAndCanBeUndone() async throws {
        let (phone, walks) = try await enrolled()
        func lessons() throws -> Int {
            phone.settle()
            return try Profile(phone.store.items["profile"]!, model: shipped.model).lessons
        }
        phone.walk(walks.owner)
        XCTAssertFalse(try phone.session.confirm())
        XCTAssertThrowsError(try phone.session.teach())
        XCTAssertTrue(try phone.session.confirm(learn: true))
        try phone.session.teach()
        phone.walk(walks.owner)
        XCTAssertEqual(try lessons(), 2)
        try phone.session.undo()
        XCTAssertEqual(try lessons(), 1)
    }

    @MainActor func testASensorsErrorReachesTheListener() async throws {
        let (phone, _) = try await enrolled()
        let heard = expectation(description: "the problem")
        phone.session.onStatus = { if $0.problem == "Locked()" { heard.fulfill() } }
        phone.session.feeder.queue.sync { phone.sensors.live?(.failure(Store.Locked())) }
        await fulfillment(of: [heard], timeout: 60)
    }

    @MainActor func testErasingLeavesNothing() async throws {
        let (phone, _) = try await enrolled()
        try phone.session.erase()
        await phone.open(after: 10)
        XCTAssertEqual(phone.store.items, [:])
        XCTAssertNil(phone.sensors.live)
        XCTAssertFalse(phone.session.isEnrolled)
    }

    @MainActor func testAnExportedProfileOpensOnlyWithItsKey() async throws {
        let (phone, _) = try await enrolled()
        let sealed = try phone.session.exportProfile(key: shipped.key)
        XCTAssertEqual(try shipped.key.unseal(sealed), phone.store.items["profile"])
        XCTAssertThrowsError(try makeKey(Data(count: 32)).unseal(sealed))
        XCTAssertThrowsError(try shipped.key.unseal(phone.store.items["profile"]!))
        XCTAssertThrowsError(try Profile(sealed, model: shipped.model))
    }
}
