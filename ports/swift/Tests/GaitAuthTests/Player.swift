import CGaitAuth
import Foundation

@testable import GaitAuth

/// Makes a case's calls through the package's API, and writes their results as the vectors do.
final class Player {
    /// The package has no `embed`, and `GaitSession` sets its own clock, so the C core's tests play these.
    static let absentCalls = ["embed", "session"]

    private let vectors: Vectors
    private let model: Model
    private var auth: Authenticator!
    private var started: Fields = [:]

    init(_ vectors: Vectors, model: Model) {
        (self.vectors, self.model) = (vectors, model)
    }

    func play(_ step: Fields) -> Fields {
        var result: Fields
        do {
            result = try call(step)
        } catch {
            result = refusal(error as! GaitAuthError)
        }
        guard let auth else { return result }
        let needs = auth.needs
        result["state"] = auth.latest.state.rawValue
        result["doubt"] = auth.doubt
        result["inferences"] = auth.inferences
        result["needs"] =
            ["gyroscope": needs.gyroscope, "wake_on_motion": needs.wakeOnMotion, "max_latency_s": needs.maxLatency]
            as Fields
        return result
    }

    private func call(_ step: Fields) throws -> Fields {
        switch step.text("call") {
        case "identify": return try identify(step)
        case "report_use": try auth.reportUse(at: step.number("time_s")!)
        case "describe": return described(try vectors.profile(step.text("profile")))
        case "enroll": return described(try Profile(enrolling: recordings(step), model: model))
        case "learn":
            return described(try vectors.profile(step.text("profile")).learning(recordings(step), model: model))
        case "enroller": return try followEnroller(step)
        case "start":
            started = step
            try start((step["profiles"] as! [String]).map(vectors.profile))
        case "push": return try push(step)
        case "evidence":
            let isTrusted = (started["trusted_sources"] as! [String]).contains(step.text("source"))
            let (llr, time) = (step.number("llr")!, step.number("time_s")!)
            return columns([try auth.pushEvidence(llr, at: time, isTrusted: isTrusted, name: step["name"] as? String)])
        case "confirm":
            return described(
                try auth.confirm(step.text("name"), at: step.number("time_s"), learn: step["learn"] as! Bool))
        case "undo": return described(try auth.undo(step.text("name")))
        case "deny": return ["changed": auth.deny()]
        case "reset_clock": auth.resetClock()
        case "state_at": return ["state_at": auth.state(at: step.number("time_s")!).rawValue]
        case "snapshot": return ["bytes": try auth.snapshot().base64EncodedString()]
        case "restore":
            let sealed = vectors.all.fields("snapshots").data(step.text("snapshot"))
            try auth.restore((try? vectors.key.unseal(sealed)) ?? sealed)
        case "restart":
            let snapshot = try auth.snapshot()
            try start((started["profiles"] as! [String]).map { try auth.profile(vectors.profile($0).name) })
            try auth.restore(snapshot)
        default: return ["unknown call": step.text("call")]
        }
        return [:]
    }

    private func start(_ profiles: [Profile]) throws {
        var options = Options(lapse: started.number("lapse_s") ?? 60, savesPower: started.text("power") == "saving")
        let policy = started["policy"] as? [String: String] ?? [:]
        options.policy.unfamiliar = .init(rawValue: policy["unfamiliar"] ?? "unknown")!
        options.policy.running = .init(rawValue: policy["running"] ?? "unknown")!
        if let own = started["preset"] as? Fields {
            let levels = ["accept", "ceiling", "reject", "bias"].map { own.number($0)! }
            options.preset = .levels(accept: levels[0], ceiling: levels[1], reject: levels[2], bias: levels[3])
        } else {
            options.preset = ["strict": .strict, "balanced": .balanced, "relaxed": .relaxed][started.text("preset")]!
        }
        auth = try Authenticator(model: model, profiles: profiles, options: options)
    }

    private func push(_ step: Fields) throws -> Fields {
        let stream = vectors.streams[step.text("stream")]!
        let chunks = stream.chunks(
            from: Int(step.number("from_s")!),
            to: step.number("to_s").map(Int.init),
            shift: step.number("shift_s")!,
            seconds: stream.gyroscopeTimes == nil ? 1000 : 1
        )
        return columns(try chunks.flatMap(auth.push))
    }

    private func recordings(_ step: Fields) -> [Samples] {
        (step["streams"] as! [String]).flatMap { vectors.streams[$0]!.chunks(seconds: 1000) }
    }

    private func followEnroller(_ step: Fields) throws -> Fields {
        let enroller = try Enroller(model: model, target: 15)
        let chunks = vectors.streams[step.text("stream")]!.chunks(to: step.number("to_s").map(Int.init))
        let steps = try chunks.map(enroller.push)
        var result = described(enroller.progress.isDone ? try enroller.finish() : nil)
        result["walking_s"] = steps.map(\.walking)
        result["reason"] = steps.map(\.reason.rawValue)
        result["warning"] = enroller.progress.warning != nil
        return result
    }

    private func columns(_ decisions: [Decision]) -> Fields {
        func column(_ value: (Decision) -> Any?) -> [Any] { decisions.map { value($0) ?? NSNull() } }
        let columns: Fields = [
            "time_s": column { $0.time }, "state": column { $0.state.rawValue }, "name": column { $0.name },
            "trust": column { $0.trust }, "walking": column { $0.activity == .walking },
            "activity": column { $0.activity.rawValue }, "carry": column { $0.carry?.rawValue },
            "score": column { $0.score }, "reason": column { $0.reason?.rawValue },
            "gyro_fault": column { $0.gyroFault?.rawValue },
        ]
        return ["decisions": columns]
    }

    private func identify(_ step: Fields) throws -> Fields {
        let match = try model.identify(
            vectors.streams[step.text("stream")]!.chunks(seconds: 1000)[0],
            among: (step["profiles"] as! [String]).map(vectors.profile), threshold: step.number("threshold"))
        let fields: [String: Any?] = [
            "state": match.state.rawValue, "name": match.name, "scores": match.scores, "walking_s": match.walking,
            "reason": match.reason?.rawValue, "advice": match.advice, "gyro_fault": match.gyroFault?.rawValue,
        ]
        return fields.mapValues { $0 ?? NSNull() }
    }

    private func described(_ profile: Profile?) -> Fields {
        guard let profile else { return ["profile": NSNull()] }
        var info = gaitauth_profile_info()
        _ = profile.data.withBytes { gaitauth_profile_describe(nil, $0, &info) }
        let fields: Fields = [
            "lessons": profile.lessons, "walking_s": profile.walking, "provisional_s": profile.provisional,
            "space_id": String(array: info.space_id), "can_undo": info.can_undo,
        ]
        return ["profile": fields]
    }

    private func refusal(_ error: GaitAuthError) -> Fields {
        switch error.kind {
        case .implausibleWalk(let cause): return ["error": "ImplausibleWalkError", "cause": cause.rawValue]
        case .notEnoughWalking: return ["error": "NotEnoughWalkingError"]
        case .clock: return ["error": "ClockError"]
        case .profile: return ["error": "ProfileError"]
        default: return ["error": "InputError"]
        }
    }
}
