/// Treat `unknown` as not the owner.
public enum TrustState: String, Sendable {
    case unknown, accepted, rejected
}

public enum ActivityKind: String, Sendable {
    case rest, walking, running, other
}

/// Where on the body the phone rides. `leg` is a trouser pocket.
public enum Carry: String, CaseIterable, Sendable {
    case leg, trunk, arm
}

/// Why a state is what it is, why a window gave no evidence, or how an enrolment stands.
public enum Reason: String, CaseIterable, Sendable {
    case match
    case mismatch
    case unclear
    case otherSignal = "other signal"
    case snatched
    case denied
    case rejectedEarlier = "rejected earlier"
    case lapsed
    case rest
    case notWalking = "not walking"
    case running
    case unfamiliarCarry = "unfamiliar carry"
    case unfamiliarStairs = "unfamiliar stairs"
    case savingPower = "saving power"
    case wrongUnit = "wrong unit"
    case wrongTimeScale = "wrong time scale"
    case rateTooSlow = "rate too slow"
    case gaps
    case noGravity = "no gravity"
    case deadSensor = "dead sensor"
    case wrongGyroscopeScale = "wrong gyroscope scale"
    case notHuman = "not a human walk"
    case bunchedStamps = "bunched stamps"
    case slowGyroscope = "slow gyroscope"
    case gyroscopeDisagrees = "gyroscope disagrees"
    case negatedMotion = "negated motion"
    case tooShort = "too short"
    case ready
}
