import CGaitAuth
import Foundation

/// The core's session with its storage. A lock guards each call, and is never held while the store is written.
final class StoredSession {
    /// How long iOS keeps recorded motion.
    static let historyKept: TimeInterval = 3 * 86_400
    private static let (profileItem, stateItem) = ("profile", "snapshot")

    private let model: Model
    private let options: Options
    private let motion: MotionSource
    private let store: SecureStore
    private let lock = NSLock()
    private var opened: (memory: Memory, handle: OpaquePointer)?
    private var hasUnsavedProfile = false
    private var hasUnsavedState = false

    init(model: Model, options: Options, motion: MotionSource, store: SecureStore) {
        self.model = model
        self.options = options
        self.motion = motion
        self.store = store
    }

    /// Throws while the store cannot be read, as before the first unlock. So nothing replaces an unread profile.
    func with<Value>(_ body: (OpaquePointer, gaitauth_now) throws -> Value) throws -> Value {
        lock.lock()
        defer { lock.unlock() }
        let session = try opened ?? open()
        opened = session
        return try body(session.handle, motion.now.c)
    }

    func call(_ body: (OpaquePointer, gaitauth_now) -> gaitauth_status) throws {
        try check(with(body))
    }

    /// Stores what is due. Like `erase`, it is for the session's queue alone.
    func save() throws {
        let (state, profile): (Data?, Data?) = try with { session, now in
            let status = gaitauth_session_status_at(session, now)
            hasUnsavedState = hasUnsavedState || status.state_due
            hasUnsavedProfile = status.enrolled && (hasUnsavedProfile || status.profiles_due)
            let state = hasUnsavedState ? try written { gaitauth_session_state(session, &$0) } : nil
            let profile = hasUnsavedProfile ? try written { gaitauth_session_profile(session, 0, &$0) } : nil
            gaitauth_session_saved(session)
            return (state, profile)
        }
        do {
            if let state { try store.write(Self.stateItem, state) }
            if let profile { try store.write(Self.profileItem, profile) }
            (hasUnsavedState, hasUnsavedProfile) = (false, false)
        } catch {
            // The old state may hide a rejection. Without one, the next start is a rejection.
            try? store.write(Self.stateItem, nil)
            hasUnsavedState = true
            throw error
        }
    }

    func erase() throws {
        try store.write(Self.profileItem, nil)
        try store.write(Self.stateItem, nil)
        (hasUnsavedState, hasUnsavedProfile) = (false, false)
        try with { session, _ in gaitauth_session_erase(session) }
    }

    private func open() throws -> (memory: Memory, handle: OpaquePointer) {
        let profiles = try store.read(Self.profileItem).map { [Memory(copying: $0)] } ?? []
        let state = Memory(copying: try store.read(Self.stateItem) ?? Data())
        defer { withExtendedLifetime((profiles, state)) {} }
        return try options.withC { rules in
            // Live samples get the date's stamps too, so a phone may gain or lose its recorder at any time.
            var options = gaitauth_session_options(
                authenticator: rules.pointee, max_delay_s: Self.historyKept, wall_stamps: true)
            let memory = Memory(size: gaitauth_session_size(model.handle, 1, &options))
            let handle = try profiles.map(\.bytes).withUnsafeBufferPointer { list in
                var stored = gaitauth_stored(profiles: list.baseAddress, profile_count: list.count, state: state.bytes)
                return try memory.open {
                    gaitauth_session_open($0, $1, model.handle, &stored, &options, motion.now.c, &$2)
                }
            }
            return (memory, handle)
        }
    }
}
